"""What each format's reader returns."""

from agent.reading.document import Block
from agent.records import Record


class Extracted(Record, frozen=True):
    blocks: list[Block]
    title: str = ""
    date: str | None = None
    lines: str = ""
