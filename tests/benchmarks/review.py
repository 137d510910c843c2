"""Time the review screen through a pseudo-terminal, from the key sent to the bytes received.

    python tests/benchmarks/review.py [FOOTAGE [OPTION...]]

The footage is analysed first, if the cache lacks it. Saved reviews are neither read nor touched.
CPU figures need Linux.
"""

import os
import re
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.tui.app.terminal import Terminal

SIZE = 120, 40
ACK_REQUEST, ACK = b"\x1b[5n", b"\x1b[0n"
LINK_RATE, LINK_DELAY = 125_000, 0.04  # 1 Mb/s, and the seconds that a reply takes
REPEAT = 1 / 30
CURSOR = "▶".encode()


def cpu(terminal, *, main_thread=False):
    tasks = Path(f"/proc/{terminal.process.pid}/task")
    if main_thread:
        return int((tasks / str(terminal.process.pid) / "schedstat").read_text().split()[0]) / 1e9
    fields = (tasks.parent / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rest(terminal):
    """Wait until the app has neither sent nor computed anything for a while."""
    while True:
        before = cpu(terminal)
        if not terminal.read(0.3) and cpu(terminal) == before:
            return


def timed(terminal, name, presses, pause=None):
    """Press keys, each with the pattern that shows its result, after a pause or a full rest."""
    waits, work, sizes = [], [], []
    for key, pattern in presses:
        began, used = time.perf_counter(), cpu(terminal, main_thread=True)
        terminal.type(key)
        terminal.expect(pattern)
        waits.append(time.perf_counter() - began)
        work.append(cpu(terminal, main_thread=True) - used)
        while pause and (left := began + pause - time.perf_counter()) > 0:
            terminal.read(left)
        if not pause:
            rest(terminal)
        sizes.append(len(terminal.output))
    wait, busy = (1000 * np.percentile(values, [50, 95]) for values in (waits, work))
    print(
        f"{name:<22} median {wait[0]:4.0f} ms, 95th {wait[1]:4.0f} ms "
        f"(CPU {busy[0]:3.0f}, {busy[1]:3.0f} ms)"
        + f"; at most {max(sizes) / 1000:.1f} kB"
        * (not pause)
    )


def slow_link(terminal, name, key, interval, *, acks, seconds=6):
    """Repeat a key behind a link that, like SSH, accepts any amount and delivers it slowly."""
    began = next_key = free_at = time.perf_counter()
    replies, worst, sent = deque(), 0.0, 0
    while (now := time.perf_counter()) < began + seconds:
        if now >= next_key:
            terminal.type(key)
            next_key += interval
        while replies and replies[0] <= now:
            os.write(terminal.master, ACK)
            replies.popleft()
        if data := terminal.read(0.003):
            free_at = max(free_at, now) + len(data) / LINK_RATE
            replies.extend([free_at + LINK_DELAY] * data.count(ACK_REQUEST) * acks)
            worst, sent = max(worst, free_at - now), sent + len(data)
    print(
        f"{name:<22} {sent / seconds / 1000:.0f} kB/s; behind by at most {worst:.2f} s, and by "
        f"{max(free_at - now, 0):.2f} s at the end ({'with' if acks else 'no'} acks)"
    )
    terminal.type(ACK * len(replies) + b"\x1b[H")
    rest(terminal)
    os.write(terminal.master, ACK * terminal.output.count(ACK_REQUEST) * acks)


def open_app(arguments, name, answers):
    began = time.perf_counter()
    ranker = () if "--ranker" in arguments else ("--ranker", "default")  # or it would ask
    terminal = Terminal(*arguments, *ranker, size=SIZE, answers=answers)
    terminal.expect(b"Quit", 60)
    opened = time.perf_counter() - began
    terminal.expect(rb"\d+/\d+(?s:.*)Regenerate", 36000)
    count = re.search(rb"\d+/(\d+)", terminal.output.rpartition(b"Segments by")[2])[1].decode()
    if name:
        print(
            f"{name:<22} {time.perf_counter() - began:.2f} s to the list of {count} segments "
            f"(CPU {cpu(terminal):.2f} s); {opened:.2f} s to the first screen"
        )
    rest(terminal)
    return terminal


def main(arguments):
    prompt = {ACK_REQUEST: ACK}
    with open_app(arguments, None, prompt):
        pass
    with open_app(arguments, "reopening", prompt) as terminal:
        moves = [(key, CURSOR) for key in [b"j", b"k"] * 5 + [b"j"] * 3]
        long = int(re.findall(rb"\d+/(\d+)", terminal.output)[-1]) > 200
        moves += [(b"j", CURSOR)] * 40 * long
        timed(terminal, "move, then rest", moves)
        timed(terminal, "move, 6 a second", [(b"k", CURSOR), (b"j", CURSOR)] * 30, 1 / 6)
        timed(terminal, "toggle", [(b" ", b"put in|took out")] * 40, 0.25)
        timed(terminal, "first like", [(b"\x1b[H+", b"more like")])
        timed(terminal, "another like", [(b"j+", b"more like")] * 8, 1.0)
        terminal.type(b"u" * 9)
        rest(terminal)
        variants = [(b"r", b"variant %d" % number) for number in range(1, 21)]
        timed(terminal, "regenerate", variants, 0.5)
        rest(terminal)
        before, terminal.output = cpu(terminal), b""
        terminal.settle(5)
        print(
            f"{'idle for 5 s':<22} {len(terminal.output)} bytes, "
            f"{cpu(terminal) - before:.2f} s of CPU"
        )
    for acks in (True, False):
        with open_app(arguments, "resuming", {}) as terminal:
            os.write(terminal.master, ACK * terminal.output.count(ACK_REQUEST) * acks)
            slow_link(terminal, "holding j at 1 Mb/s", b"j", REPEAT, acks=acks)
            slow_link(terminal, "holding page down", b"\x1b[6~", REPEAT, acks=acks)
            slow_link(terminal, "j, 4 a second", b"j", 0.25, acks=acks)
            slow_link(terminal, "playing", b"a", 99, acks=acks)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_DATA_HOME=folder, TERM="xterm-256color", COLORTERM="truecolor")
        os.environ.update(LC_ALL="C.UTF-8")
        main(sys.argv[1:] or ["demo"])
