"""How far behind the terminal is. SSH buffers megabytes, so a write that returns proves nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable

RECEIPT_REQUEST, RECEIPT = "\x1b[5n", "\x1b[0n"
ASSUMED_RATE = 90_000
"""Bytes a second, for a terminal that sends no receipts: most of a 1 Mb/s link."""
RECEIPT_EVERY = 4_000
PATIENCE = 3.0
"""Seconds after which a receipt is taken to be lost."""


class Link:
    """Counts the bytes that are sent but not yet shown, by asking the terminal for receipts."""

    def __init__(
        self, *, trusts_receipts: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._asks, self._clock = trusts_receipts, clock
        self._has_answered = False
        self._awaited: deque[tuple[float, int]] = deque()
        self._unasked = 0
        self._drained_at = 0.0
        self._lock = threading.Lock()

    def sent(self, size: int) -> bool:
        """Return whether to ask for a receipt now."""
        with self._lock:
            now = self._clock()
            self._drained_at = max(self._drained_at, now) + size / ASSUMED_RATE
            self._unasked += size
            is_silent = self._awaited and not self._has_answered
            if not self._asks or is_silent or self._unasked < RECEIPT_EVERY:
                return False
            self._awaited.append((now, self._unasked))
            self._unasked = 0
            return True

    def received(self) -> None:
        with self._lock:
            self._has_answered = True
            if self._awaited:
                self._awaited.popleft()

    @property
    def awaits_receipt(self) -> bool:
        return self._has_answered and bool(self._awaited)

    @property
    def backlog(self) -> float:
        with self._lock:
            now = self._clock()
            if not self._has_answered:
                return max(self._drained_at - now, 0) * ASSUMED_RATE
            while self._awaited and now - self._awaited[0][0] > PATIENCE:
                self._awaited.popleft()
            return sum(size for _, size in self._awaited)
