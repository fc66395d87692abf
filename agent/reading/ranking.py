"""Putting the blocks that words found into their final order, and judging whether any answers the goal."""

from typing import Literal, Protocol

from agent.reading.bm25 import Match
from agent.reading.words import content_terms, has_name, language, names, terms
from agent.records import Record

Strength = Literal["clear", "fair", "weak", "none"]

_RERANKED = 40
_FUSION_DAMPING = 5
_WORD_RANK_WEIGHT = 0.6
CLEAR_RELEVANCE = 5.0
_WEAK_RELEVANCE = -2.0
_FAIR_COVERAGE = 0.4
_JUDGED = 5


class Scorer(Protocol):
    def scores(self, question: str, passages: list[str]) -> list[float]: ...


class Ranking(Record, frozen=True):
    matches: list[Match]
    """Best first."""
    strength: Strength
    absent_names: tuple[str, ...] = ()
    """Names in the goal that the best pages never mention: the sign of a near miss."""

    @property
    def doubt(self) -> str:
        return f" (no mention of {', '.join(self.absent_names[:3])})" if self.absent_names else ""


def rank(query: str, by_words: list[Match], scorer: Scorer | None, subject: frozenset[str] = frozenset()) -> Ranking:
    """`subject` holds terms that a whole collection is about, which no single page needs to mention."""
    head, tail = _distinct(query, by_words)
    sample = " ".join(match.block.text for match in head[:10])
    if scorer and head and language(sample) == "en" == language(query):
        for match, score in zip(head, scorer.scores(query, [_for_scorer(match) for match in head]), strict=True):
            match.relevance = score
        head = _fused(head)
    absent = _absent_names(query, head[:_JUDGED], subject)
    return Ranking(head + tail, _strength(query, head[:_JUDGED], absent), absent)


def _distinct(query: str, matches: list[Match]) -> tuple[list[Match], list[Match]]:
    """Split off the best few dozen, without those that another page has already said."""
    asked = content_terms(query)
    head: list[tuple[Match, set[str]]] = []
    for index, match in enumerate(matches):
        if len(head) == _RERANKED:
            return [match for match, _ in head], matches[index:]
        said = set(terms(match.block.text))
        # A name or a figure that differs makes it news, however alike the rest: sources may disagree.
        telling = {term for term in said if any(map(str.isdigit, term))}
        telling |= content_terms(" ".join(names(match.block.text))) | asked & set(terms(match.in_context))
        if match.block.row or not any(
            other.document is not match.document and telling <= known and len(said - known) <= len(said) // 10
            for other, known in head
        ):
            head.append((match, set(terms(match.in_context))))
    return [match for match, _ in head], []


def _for_scorer(match: Match) -> str:
    block, document = match.block, match.document
    text = block.text
    if block.row and block.row.header:
        cells = zip(block.row.header.split(" | "), text.split(" | "), strict=False)
        text = "; ".join(f"{column}: {cell}" for column, cell in cells if cell.strip())
    return ". ".join(filter(None, [document.origin.title[:60], *(heading[:70] for heading in block.path[-2:]), text]))


def _fused(by_words: list[Match]) -> list[Match]:
    """Reciprocal rank fusion, which beats either order alone."""
    by_relevance = sorted(range(len(by_words)), key=lambda index: -(by_words[index].relevance or 0))
    fused = {
        index: 1 / (_FUSION_DAMPING + place) + _WORD_RANK_WEIGHT / (_FUSION_DAMPING + index)
        for place, index in enumerate(by_relevance)
    }
    return [by_words[index] for index in sorted(fused, key=lambda index: -fused[index])]


def _absent_names(query: str, best: list[Match], subject: frozenset[str]) -> tuple[str, ...]:
    if language(query) == "de":  # It capitalises every noun.
        return ()
    absent = [name for name in names(query) if not has_name(subject, name)]
    for document in {id(match.document): match.document for match in best}.values():
        if absent:
            places = {" ".join(block.path) + " " + (block.row.header if block.row else "") for block in document.blocks}
            whole = " ".join(
                [document.origin.source, document.origin.title, *places, *(b.text for b in document.blocks)]
            )
            known = set(terms(whole))
            absent = [name for name in absent if not has_name(known, name)]
    return tuple(absent)


def _strength(query: str, best: list[Match], absent_names: tuple[str, ...]) -> Strength:
    asked = content_terms(query)
    if not best or not asked:
        return "fair" if best else "none"
    coverage = max(len(asked & set(terms(match.in_context))) / len(asked) for match in best)
    relevance = max((match.relevance for match in best if match.relevance is not None), default=None)
    if relevance is None:
        return "fair" if coverage >= _FAIR_COVERAGE else "weak" if coverage else "none"
    if absent_names or (relevance < _WEAK_RELEVANCE and coverage < 1):
        return "weak" if coverage or relevance >= _WEAK_RELEVANCE else "none"
    return "clear" if relevance >= CLEAR_RELEVANCE else "fair"
