"""Ranking blocks by their words, with SQLite's FTS5. Fetched pages and the `--docs` index share it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import PurePath

from agent.reading.document import Block, Document
from agent.reading.words import content_terms, terms

# The terms are made by `words.terms`, so FTS5 has only to split at spaces.
CREATE_TABLE = "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(place, body, tokenize = \"ascii tokenchars '_'\")"
INSERT = "INSERT INTO words (rowid, place, body) VALUES (?, ?, ?)"
POSITIONS = 2**24
"""A row's id is its document's number times this, plus its block's position."""

_MOST_QUERY_TERMS = 64
_NEIGHBOUR_SHARE = 0.25
_OPENING_BONUS = 0.12


@dataclass(slots=True)
class Match:
    document: Document
    position: int
    words: float = 0.0
    relevance: float | None = None
    """The cross-encoder's score, where it was asked."""

    @property
    def block(self) -> Block:
        return self.document.blocks[self.position]

    @property
    def in_context(self) -> str:
        """Its text, with all that a reader would know from where it stands."""
        block = self.block
        return " ".join([self.document.origin.title, *block.path, block.row.header if block.row else "", block.text])


def rows_of(document: Document, number: int) -> Iterator[tuple[int, str, str]]:
    file_name = PurePath(document.origin.short).stem
    places: dict[tuple[str, ...], str] = {}
    for position, block in enumerate(document.blocks):
        key = (document.origin.title, file_name, *block.path[-3:], block.row.header if block.row else "")
        if key not in places:
            places[key] = " ".join(dict.fromkeys(terms(" ".join(key))))
        yield number * POSITIONS + position, places[key], " ".join(terms(block.text))


def scores(database: sqlite3.Connection, query: str, most: int = -1) -> dict[int, float]:
    """By row id, best first."""
    wanted = sorted(content_terms(query) or set(terms(query)), key=lambda term: (-len(term), term))[:_MOST_QUERY_TERMS]
    if not wanted:
        return {}
    found = database.execute(
        "SELECT rowid, -bm25(words, 1.0, 1.0) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?",
        (" OR ".join(f'"{term}"' for term in wanted), most),
    )
    return dict(found)


def matches_in(documents: Sequence[Document], query: str) -> list[Match]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(CREATE_TABLE)
        for number, document in enumerate(documents):
            database.executemany(INSERT, rows_of(document, number))
        return with_context(dict(enumerate(documents)), scores(database, query))


def with_context(documents: dict[int, Document], own: dict[int, float]) -> list[Match]:
    """Every block, best first. One gains from a matching neighbour in its section, and from opening its page."""
    best = max(own.values(), default=1.0)
    matches = []
    for number, document in documents.items():
        blocks, base = document.blocks, number * POSITIONS
        for position, block in enumerate(blocks):
            near = (
                at for at in (position - 1, position + 1) if 0 <= at < len(blocks) and blocks[at].path == block.path
            )
            neighbour = max((own.get(base + at, 0.0) for at in near), default=0.0)
            score = own.get(base + position, 0.0) + _NEIGHBOUR_SHARE * neighbour
            matches.append(Match(document, position, score / best + _OPENING_BONUS / (1 + position / 4)))
    return sorted(matches, key=lambda match: -match.words)
