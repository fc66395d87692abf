"""Finding the passages that a statement comes from. This shows origin, never truth."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from agent.reading.sentences import sentence_ends
from agent.reading.words import content_terms, has_name, language, names, terms
from agent.records import Passage
from agent.research.answering import figures
from agent.research.answering.figures import Figure
from agent.research.answering.vocabulary import IMPLIED
from agent.text import clip
from agent.tools.trust import addresses_in, identity

_QUOTATION = re.compile(
    r'"([^"]+)"|“([^“”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」|(?<!\w)[‘\']((?:[^‘’\']|(?<=\w)[’\'](?=\w)){20,})[’\'](?!\w)'
)
_SHORTEST_QUOTATION_TERMS = 3
_OTHER_ADDRESS = re.compile(r"\]\(([^)\s]+)|\b([\w.+-]+@[\w-]+\.[\w.-]*\w|www\.[\w.-]*\w|10\.\d{4,}/[^\s)]*\w)")
_CODE = re.compile(r"`+(?!\d[\d.,]* ?[A-Za-z%]{0,4}`)[^`]+`+")
"""Inline code, unless it is just a value."""
_LABEL = re.compile(r"^\W*\*\*[^*]{1,60}(?::\*\*|\*\*:)")
_ARITHMETIC = re.compile(
    r"[=×÷+−]|\b(than|more|less|fewer|differ\w*|gap|total\w*|sum|combined|together|altogether|times|ratio|average|mean|"
    r"later|earlier|after|before|apart|aged?|ago|old|increas\w*|decreas\w*|rise|rose|grew|growth|f[ae]ll|drop\w*|"
    r"share|per|leav\w*|remain\w*|lasted|took|span\w*|sav\w*|equ\w*|exceed\w*|by|so|which|of|mehr|weniger|insgesamt|"
    r"plus|moins|más|menos)\b",
    re.IGNORECASE,
)
"""Enough when the operands stand in the same sentence."""
_RESULT_BEFORE = re.compile(
    r"(?i)(=|\b(differ|gap|total|sum|combined|together|altogether|average|ratio|aged?|lasted|took|span|sav|leav|remain|"
    r"insgesamt)\w*|\b(\w+er|\w+creas\w*|grew|rose|fell|drop\w*|exceed\w*|up|down)\b.* by)\b[^\d]{0,40}$"
)
_RESULT_AFTER = re.compile(
    r"(?i)\W*(\w+\W+){0,2}?(more|less|fewer|times|later|earlier|after|before|apart|ago|old|combined|together|"
    r"in (total|all)|\w+creas\w*|growth|drop|difference|gap|"
    r"\w+er(?= than|\W*$|,| als)|mehr|weniger|de (plus|moins)|más|menos)\b"
)
"""With operands from elsewhere, so many sums are possible that the figure itself must be worded as a result."""
_COUNTING_WORD = re.compile(
    r"(?i)\b(the|these|those|all|other|first|last|top|following|step|option|point|phase|stage)\W*$"
)
_LARGEST_COUNT = 20
_TELLING_SHARE = 0.6
_GOOD_SHARE = 0.4
"""Of a statement's words, for a passage that the model did not cite to be taken as its source."""


class Source:
    """A text that statements may come from, with what is needed to look for them in it."""

    def __init__(self, text: str, addresses: Sequence[str] = ()) -> None:
        self.text = text
        self.terms = set(terms(text))
        self._addresses = addresses

    @classmethod
    def of(cls, passage: Passage) -> "Source":
        origin = passage.origin
        text = "\n".join(
            [origin.title, origin.date or "", passage.location, passage.text, passage.cut.partition(";")[0]]
        )
        return cls(text, [origin.source, origin.address])

    @cached_property
    def figures(self) -> list[Figure]:
        return figures.offered(self.text, english=self.language == "en")

    @cached_property
    def language(self) -> str:
        return language(self.text)

    @cached_property
    def sentences(self) -> list[str]:
        ends = sorted({0, len(self.text), *sentence_ends(self.text)})
        return [self.text[start:end] for start, end in pairwise(ends)]

    @cached_property
    def names(self) -> list[str]:
        return names(self.text)

    @cached_property
    def _letters(self) -> str:
        return _letters(self.text)

    def gives(self, figure: Figure) -> bool:
        return any(map(figure.says, self.figures))

    def has_words(self, quotation: str) -> bool:
        return all(_letters(part) in self._letters for part in re.split(r"…|\.\.\.|\[[^\]]*\]", quotation))

    def shows(self, address: str) -> bool:
        known = [*self._addresses, *_addresses(self.text)]
        wanted = identity(address).removeprefix("doi.org/")
        return any(
            wanted in (identity(other).removeprefix("doi.org/"), identity(other).partition("/")[0]) for other in known
        )


@dataclass
class Support:
    labels: list[int] = field(default_factory=list)
    fault: str = ""
    """A number, quotation or address that nothing holds."""
    doubt: str = ""
    """Why the passages are only weak support."""
    figures: list[Figure] = field(default_factory=list)


@dataclass
class Statement:
    text: str
    """Without citation marks."""
    cited: list[int]
    context: str = ""
    """For a cell, its row's and column's headings."""
    known: Sequence[Figure] = ()
    """Checked figures that it may do arithmetic on."""
    counts: frozenset[int] = frozenset()
    """The lengths of the lists around it."""


class Evidence:
    def __init__(self, passages: Mapping[int, Passage], questions: str, today: str, least_overlap: float) -> None:
        self.sources = {label: Source.of(passage) for label, passage in passages.items()}
        self.asked = Source(questions)
        self._today = Source(today)
        self._least_overlap = least_overlap

    def support(self, statement: Statement, written_in: str) -> Support:
        text = statement.text
        needs: list[set[int]] = []
        for kind, items, test in (
            ("address", _addresses(text), Source.shows),
            ("quotation", _quotations(text), Source.has_words),
        ):
            for item in (item for item in items if not test(self.asked, item)):
                needs.append({label for label, source in self.sources.items() if test(source, item)})
                if not needs[-1]:
                    return Support(fault=f"the {kind} “{clip(item, 60)}” is in no passage")

        for address in _addresses(text):
            text = text.replace(address, " ")
        fit = _Fit(self, statement, text, written_in)
        stated = figures.claimed(_CODE.sub(" ", text))
        holders = [{label for label, source in self.sources.items() if source.gives(figure)} for figure in stated]
        sourced = [figure for figure, labels in zip(stated, holders, strict=True) if labels or self.asked.gives(figure)]
        doubt = fit.doubt
        for figure, labels in zip(stated, holders, strict=True):
            if fitting := fit.among(labels):
                needs.append(fitting)
            elif not self._needs_no_passage(
                figure, statement, [other for other in sourced if other is not figure], fit.cited
            ):
                if not labels:
                    return Support(fault=f"the number {figure.text} is in no passage")
                doubt = doubt or f"{figure.text} is only in a passage about something else"
        chosen = fit.cover(needs)
        if not doubt and fit.overlap(chosen, self.asked.terms if chosen else set()) < self._least_overlap:
            doubt = "no passage says this"
        return Support(chosen, doubt=doubt, figures=stated)

    def _needs_no_passage(self, figure: Figure, statement: Statement, beside: list[Figure], cited: list[int]) -> bool:
        text, sources = statement.text, [self.sources[label] for label in cited]
        if self.asked.gives(figure) or (self._today.gives(figure) and self._today.text[:4] in text):
            return True
        if not figure.unit and figure.value <= _LARGEST_COUNT and float(figure.value).is_integer():
            counts = statement.counts | {len(cited)} | list_lengths(text) | list_lengths(self.asked.text)
            if _COUNTING_WORD.search(figure.before) or text.rstrip("* ").endswith(":"):
                return True
            if figure.value in counts.union(*(list_lengths(source.text) for source in sources)):
                return True
        return any(figures.is_derived(figure, group) for group in self._operands(figure, statement, beside, sources))

    def _operands(
        self, figure: Figure, statement: Statement, beside: list[Figure], cited: list[Source]
    ) -> Iterator[list[Figure]]:
        if statement.context or _ARITHMETIC.search(statement.text):
            yield beside
        if statement.context:
            yield list(statement.known)
        elif _RESULT_BEFORE.search(figure.before) or _RESULT_AFTER.match(figure.after):
            this_year = self._today.figures[:1] if re.search(r"(?i)\b(ago|old|aged?|since)\b", statement.text) else []
            yield [*beside, *statement.known, *figures.claimed(self.asked.text), *this_year]
            in_sources = (other for source in cited for other in figures.claimed(source.text))
            yield [*(other for other in in_sources if figure.may_come_from(other)), *this_year]


class _Fit:
    """How well each passage fits one statement, by its words and names."""

    def __init__(self, evidence: Evidence, statement: Statement, text: str, written_in: str) -> None:
        self._sources = sources = evidence.sources
        self._least = evidence._least_overlap
        self._terms = content_terms(f"{statement.context} {text}")
        given = [label for label in statement.cited if label in sources]
        # Words cannot be compared across languages, so there the model's own citation is taken.
        self._foreign = {label for label in given if sources[label].language != written_in}
        named = [] if self._foreign or written_in == "de" else _names(text, sources)
        self._names = {
            name: {label for label, source in sources.items() if has_name(source.terms, name)} for name in named
        }
        unknown = [
            name for name, labels in self._names.items() if not labels and not has_name(evidence.asked.terms, name)
        ]
        self.doubt = f"“{unknown[0]}” is in no passage" if unknown else ""
        self._foreign_pool = {label for label, source in sources.items() if source.language != written_in}
        self.cited = [label for label in given if label in self._foreign or self.share(label) > 0]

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
    return [name for name in first + names(text) if name.lower() not in IMPLIED]


def list_lengths(text: str) -> set[int]:
    """How many items its lists have, whether in lines, rows or a series with commas."""
    lines = text.split("\n")
    rows = sum(" | " in line for line in lines)
    lengths = {sum(line.startswith("- ") for line in lines), rows, rows - 1}
    for clause in re.split(r"[:\n]|\. ", re.sub(r"\([^()]*\)|(?<=\d),(?=\d)", "", text)):
        if re.search(r", |; | and | or ", clause):
            lengths |= {len(re.split(pattern, clause)) for pattern in (r"[,;] (?:and |or )?| and | or ", ", ", "; ")}
    return lengths - {0, -1}


def _addresses(text: str) -> list[str]:
    text = _CODE.sub(lambda code: code[0] if "://" in code[0] and " " not in code[0] else " ", text)
    others = (link or other for link, other in _OTHER_ADDRESS.findall(text))
    return list(dict.fromkeys([*addresses_in(text), *others]))


def _quotations(text: str) -> list[str]:
    """A word or two in quotation marks is a term, not a quotation."""
    quoted = (
        "".join(groups)
        for groups in _QUOTATION.findall(_CODE.sub(lambda code: code[0].replace('"', "").replace("'", ""), text))
    )
    return [words for words in quoted if len(terms(words.replace("_", ""))) >= _SHORTEST_QUOTATION_TERMS]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
