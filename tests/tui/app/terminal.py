"""The far end of a pseudo-terminal, with the real `vsum` command on the other."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time


class Terminal:
    def __init__(self, *arguments, size=(80, 24), controlling=True, answers=None, prelude=""):
        """Without a controlling terminal, closing it sends no SIGHUP. `answers` maps queries.

        `prelude` is Python code to run before the command.
        """
        self.master, slave = os.openpty()
        self.resize(*size)
        take = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); " * controlling
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                take + prelude + "\nfrom vsum_tui.cli import main; main()",
                *map(str, arguments),
            ],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            env=os.environ,  # without the COLUMNS and LINES that pytest's readline has exported
        )
        os.close(slave)
        self.output, self._answers = b"", answers or {}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def type(self, keys):
        self.output = b""
        os.write(self.master, keys)

    def read(self, seconds):
        """Return what comes next, or nothing after some seconds."""
        try:
            ready = select.select([self.master], [], [], max(seconds, 0))[0]
            data = os.read(self.master, 1 << 16) if ready else b""
        except OSError:
            return b""
        for question, answer in self._answers.items():
            # A question may have been cut in two between reads.
            os.write(
                self.master, answer * (self.output[1 - len(question) :] + data).count(question)
            )
        self.output += data
        return data

    def expect(self, pattern, seconds=120):
        deadline = time.monotonic() + seconds
        while not re.search(pattern, self.output):
            data = self.read(0.5)
            assert data or self.process.poll() is None, self.output[-2000:]
            assert time.monotonic() < deadline, self.output[-2000:]

    def settle(self, seconds=0.5):
        deadline = time.monotonic() + 60
        while self.read(seconds):
            assert time.monotonic() < deadline, "the app never stops sending"
