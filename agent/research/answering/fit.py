"""How well each passage fits one statement, by its words and names."""

import re
from collections.abc import Set

from agent.reading.words import content_terms, has_name, names
from agent.research.answering.source import Source

_LABEL = re.compile(r"^\W*\*\*[^*]{1,60}(?::\*\*|\*\*:)")
_GOOD_SHARE = 0.4
"""Of a statement's words, for a passage that the model did not cite to be taken as its source."""
_TELLING_SHARE = 0.6
"""The same, for a passage that has none of the statement's names."""


class Fit:
    def __init__(
        self, sources: dict[int, Source], text: str, context: str, cited: list[int], written_in: str, least: float
    ) -> None:
        self._sources = sources
        self._least = least
        self._terms = content_terms(f"{context} {text}")
        # Words cannot be compared across languages, so there the model's own citation is taken.
        self._foreign_pool = {label for label, source in sources.items() if source.language != written_in}
        self._foreign = self._foreign_pool.intersection(cited)
        named = [] if self._foreign or written_in == "de" else _names(text, sources)
        self._names = {
            name: {label for label, source in sources.items() if has_name(source.terms, name)} for name in named
        }
        self.unknown_names = [name for name, labels in self._names.items() if not labels]
        self.cited = [
            label for label in cited if label in self._foreign or (label in sources and self.share(label) > 0)
        ]

    def share(self, label: int) -> float:
        return len(self._terms & self._sources[label].terms) / max(len(self._terms), 1)

    def overlap(self, labels: list[int], asked: Set[str] = frozenset()) -> float:
        """The share of its words that the passages hold. Words that only the question has are left out."""
        held = set[str]().union(*(self._sources[label].terms for label in labels))
        counted = self._terms - (asked - held)
        return len(counted & held) / len(counted) if counted and not self._foreign.intersection(labels) else 1.0

    def among(self, labels: set[int]) -> set[int]:
        """Those that are about the same thing, and do not just happen to have the same number."""
        named = set[int]().union(*self._names.values())
        return {
            label
            for label in labels
            if label in self._foreign_pool
            or self.share(label) >= (_GOOD_SHARE if label in self.cited else _TELLING_SHARE)
            or (
                (label in named or not named)
                and (label in self.cited or self.share(label) >= min(self._least, _GOOD_SHARE))
            )
        }

    def cover(self, needs: list[set[int]]) -> list[int]:
        """The cited passages that contribute. Others come in only for what those lack."""
        chosen: list[int] = []
        for label in sorted(self.cited, key=lambda label: -self.share(label)):
            agrees = any(label in need for need in needs) or self.share(label) >= self._least
            if agrees or self.overlap([*chosen, label]) > self.overlap(chosen):
                chosen.append(label)
        everything = needs + [labels for labels in self._names.values() if labels]
        if not chosen or self.overlap(chosen) < _GOOD_SHARE or any(need.isdisjoint(chosen) for need in everything):
            best = max(set(self._sources).intersection(*everything), key=self._merit, default=None)
            if best is not None and self.share(best) >= _GOOD_SHARE and self.share(best) > self.overlap(chosen) - 0.01:
                return [best]
        for need in needs:
            if need.isdisjoint(chosen):
                chosen.append(max(need, key=self._merit))
        # A statement that the model left uncited may draw on two passages, as a second hop does.
        for need in () if self.cited else everything:
            if need.isdisjoint(chosen) and self.share(other := max(need, key=self._merit)) >= _GOOD_SHARE:
                chosen.append(other)
        return chosen

    def _merit(self, label: int) -> tuple[float, int]:
        """Of two that fit alike, the one that research ranked higher."""
        return self.share(label), -list(self._sources).index(label)


def _names(text: str, sources: dict[int, Source]) -> list[str]:
    """A sentence's first word is a name if a passage treats it as one."""
    text = _LABEL.sub("", text)
    first = [word for word in re.findall(r"\w+", text)[:1] if any(word in source.names for source in sources.values())]
    return first + names(text)
