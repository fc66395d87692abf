"""Running the installed app in a pty. POSIX only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import threading
import time
from contextlib import contextmanager, suppress


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process
        self.output = bytearray()

    def wait_for(self, pattern, keys=""):
        """Send the keys, and return the seconds until the pattern is drawn."""
        if keys:
            self.drain(0)
        began, seen = time.perf_counter(), b""
        os.write(self.descriptor, keys.encode())
        while not re.search(pattern.encode(), seen):
            left = began + 60 - time.perf_counter()
            assert left > 0 and select.select([self.descriptor], [], [], left)[0], f"{pattern} never appeared"
            seen = seen[-200:] + os.read(self.descriptor, 1 << 16)
        return time.perf_counter() - began

    def press(self, keys):
        os.write(self.descriptor, keys.encode())

    def keep_reading(self):
        """From now on `output` grows by itself, so the app never waits for a reader."""

        def read():
            with suppress(OSError):
                while chunk := os.read(self.descriptor, 1 << 16):
                    self.output += chunk

        threading.Thread(target=read, daemon=True).start()

    def drain(self, seconds):
        end = time.perf_counter() + seconds
        while select.select([self.descriptor], [], [], max(end - time.perf_counter(), 0))[0]:
            os.read(self.descriptor, 1 << 16)


@contextmanager
def running(*command):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm-256color"}
    ) as process:
        try:
            yield Terminal(ours, process)
        finally:
            process.kill()
            os.close(theirs)
            process.wait()
            os.close(ours)
