"""A session on disk: a header line, then one event a line, only ever appended to."""

import os
import re
import secrets
from datetime import datetime
from io import FileIO
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from agent.errors import CitewalkError, UsageError
from agent.events import Asked, Event

FORMAT = 1


class _Header(msgspec.Struct):
    format: int
    session: str = ""


_decode_event = msgspec.json.Decoder(Event).decode


class Journal:
    """The file appears with the first event, so opening the app and leaving stores nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_suffix(".lock"), blocking=False, mode=0o600, thread_local=False)
        self._file: FileIO | None = None

    @classmethod
    def new(cls, folder: Path) -> "Journal":
        return cls(folder / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl")

    @classmethod
    def existing(cls, folder: Path, session: str) -> "Journal":
        journal = cls(folder / f"{session}.jsonl")
        if not re.fullmatch(r"[\w-]{1,80}", session) or not journal.path.is_file():
            raise UsageError(f"There is no session {session!r} in {folder}.")
        journal._claim()
        return journal

    def append(self, event: Event) -> None:
        """Return only once the event is on disk."""
        try:
            self._file = self._file or self._open()
            _write_line(self._file, event)
        except OSError as error:
            self._close_file()  # Opening it again removes the torn line.
            raise CitewalkError(
                f"The session could not be saved to {self.path}: {error.strerror}. "
                "Free some space, or set CITEWALK_HOME to a folder that can be written."
            ) from error

    def close(self) -> None:
        self._close_file()
        self._lock.release(force=True)

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _claim(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise CitewalkError(f"Session {self.path.stem} is open in another citewalk. Close that first.") from None

    def _open(self) -> FileIO:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._claim()
        file = FileIO(self.path, "a", opener=lambda path, flags: os.open(path, flags, 0o600))
        whole_lines = self.path.read_bytes().rfind(b"\n") + 1
        file.truncate(whole_lines)
        if not whole_lines:
            _write_line(file, _Header(FORMAT, self.path.stem))
        return file


def _write_line(file: FileIO, record: msgspec.Struct) -> None:
    line = msgspec.json.encode(record) + b"\n"
    while line:
        line = line[file.write(line) :]
    os.fsync(file.fileno())


def read_events(path: Path) -> list[Event]:
    """A last line with no line end was torn by a crash, and its action never began, so it is left out."""
    *lines, _torn = path.read_bytes().split(b"\n")
    log: list[Event] = []
    for number, line in enumerate(lines, 1):
        try:
            if number > 1:
                log.append(_decode_event(line))
            elif (found := msgspec.json.decode(line, type=_Header).format) > FORMAT:
                raise CitewalkError(f"{path} is in format {found}, from a newer citewalk. Upgrade to open it.")
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise CitewalkError(f"{path} is damaged at line {number} ({error}). It was left untouched.") from error
    if log and not isinstance(log[0], Asked):
        raise CitewalkError(f"{path} is damaged: it does not begin with a question. It was left untouched.")
    return log
