"""Finding the passages that a statement comes from. This shows origin, never truth."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agent.reading.words import has_name
from agent.records import Passage
from agent.research.answering import derived, numerals
from agent.research.answering.figures import Figure
from agent.research.answering.fit import Fit
from agent.research.answering.source import CODE, Source, addresses_of, quotations_of
from agent.text import clip

_RECENT_FIGURES = 12
_YEARS = range(1_000, 2_200)
_DENIAL = re.compile(r"(?i)\b(not?|never|rather|instead|than|if|nicht|kein\w*|pas|não)\b|n[’']t")


@dataclass
class Statement:
    text: str
    """Without citation marks."""
    cited: list[int]
    context: str = ""
    """For a cell, its row's and column's headings."""
    known: Sequence[Figure] = ()
    """Checked figures that it may do arithmetic on."""
    previous: Sequence[Figure] = ()
    """Those of the sentence before."""
    counts: frozenset[int] = frozenset()
    """The lengths of the lists around it."""
    is_gap: bool = False


@dataclass
class Support:
    labels: list[int] = field(default_factory=list)
    fault: str = ""
    """A number, quotation or address that nothing holds."""
    doubt: str = ""
    """Why the passages are only weak support."""
    figures: list[Figure] = field(default_factory=list)


class Evidence:
    def __init__(self, passages: Mapping[int, Passage], questions: str, today: str, least_overlap: float) -> None:
        self.sources = {label: Source.of(passage) for label, passage in passages.items()}
        self.asked = Source(questions)
        self._today = Source(today)
        self._least_overlap = least_overlap

    def support(self, statement: Statement, written_in: str) -> Support:
        text, addresses = statement.text, addresses_of(statement.text)
        needs: list[set[int]] = []
        for kind, items, test in (
            ("address", addresses, Source.shows),
            ("quotation", quotations_of(text), Source.has_words),
        ):
            for item in (item for item in items if not test(self.asked, item)):
                needs.append({label for label, source in self.sources.items() if test(source, item)})
                if not needs[-1]:
                    return Support(fault=f"the {kind} “{clip(item, 60)}” is in no passage")
        for address in addresses:
            text = text.replace(address, " ")

        fit = Fit(self.sources, text, statement.context, statement.cited, written_in, self._least_overlap)
        support = self._of_figures(numerals.claimed(CODE.sub(" ", text)), statement, fit, needs)
        if not support.fault:
            support.labels = fit.cover(needs)
            support.doubt = support.doubt or self._doubt(fit, support.labels)
        return support

    def _of_figures(self, stated: list[Figure], statement: Statement, fit: Fit, needs: list[set[int]]) -> Support:
        """Adds to `needs` the passages that could supply each figure."""
        holders = [{label for label, source in self.sources.items() if source.gives(figure)} for figure in stated]
        sourced = [figure for figure, labels in zip(stated, holders, strict=True) if labels or self.asked.gives(figure)]
        cited, doubt = [self.sources[label] for label in fit.cited], ""
        for figure, labels in zip(stated, holders, strict=True):
            if fitting := fit.among(labels):
                needs.append(fitting)
            elif self.asked.gives(figure):
                if len(stated) == 1 and _echoes_against(figure, statement, cited):
                    doubt = f"{figure.text} is from the question, and the passage gives another figure"
            elif not self._needs_no_passage(
                figure, statement, [other for other in sourced if other is not figure], cited
            ):
                if not labels:
                    return Support(fault=f"the number {figure.text} is in no passage")
                doubt = f"{figure.text} is only in a passage about something else"
        return Support(doubt=doubt, figures=stated)

    def _doubt(self, fit: Fit, labels: list[int]) -> str:
        given = self.asked.terms | self._today.terms
        if unknown := [name for name in fit.unknown_names if not has_name(given, name)]:
            return f"“{unknown[0]}” is in no passage"
        return "no passage says this" if fit.overlap(labels, given if labels else set()) < self._least_overlap else ""

    def _needs_no_passage(
        self, figure: Figure, statement: Statement, beside: list[Figure], cited: list[Source]
    ) -> bool:
        is_today = self._today.gives(figure) and self._today.text[:4] in statement.text
        lists = (
            derived.list_lengths(text) for text in (statement.text, self.asked.text, *(source.text for source in cited))
        )
        return (
            is_today
            or (statement.is_gap and figure.value in _YEARS)
            or derived.is_count(figure, statement.text, statement.counts.union(*lists))
            or any(derived.is_result(figure, group) for group in self._operands(figure, statement, beside, cited))
        )

    def _operands(
        self, figure: Figure, statement: Statement, beside: list[Figure], cited: list[Source]
    ) -> Iterator[list[Figure]]:
        if statement.context:
            yield from (beside, list(statement.known))
            return
        if derived.IN_SENTENCE.search(statement.text):
            yield beside
        if figure.kind == "share":
            yield [other for other in statement.previous if other.value not in _YEARS]
        if derived.is_worded_as_result(figure):
            this_year = self._today.figures[:1] if re.search(r"(?i)\b(ago|old|aged?|since)\b", statement.text) else []
            yield [*beside, *statement.known[-_RECENT_FIGURES:], *numerals.claimed(self.asked.text), *this_year]
            in_sources = (other for source in cited for other in numerals.claimed(source.text))
            # A difference in metres does not come from two weights.
            yield [
                *(other for other in in_sources if figure.kind in (None, "share") or other.kind in (None, figure.kind)),
                *this_year,
            ]


def _echoes_against(figure: Figure, statement: Statement, cited: list[Source]) -> bool:
    """Whether it affirms the question's own measurement, citing a passage that measures otherwise."""
    is_measured = any(other.kind == figure.kind for source in cited for other in source.figures)
    return bool(figure.unit) and is_measured and not statement.is_gap and not _DENIAL.search(statement.text)
