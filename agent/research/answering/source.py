"""A text that statements may come from, and the things in a statement that must be found in one word for word."""

import re
from collections.abc import Sequence
from functools import cached_property

from agent.reading.sentences import sentences
from agent.reading.words import language, names, terms
from agent.records import Passage
from agent.research.answering import numerals
from agent.research.answering.figures import Figure
from agent.research.answering.vocabulary import MONTH_NAMES
from agent.tools.trust import addresses_in, identity

_QUOTATION = re.compile(
    r'"([^"]+)"|“([^“”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」|(?<!\w)[‘\']((?:[^‘’\']|(?<=\w)[’\'](?=\w)){20,})[’\'](?!\w)'
)
_SHORTEST_QUOTATION_TERMS = 3
_OTHER_ADDRESS = re.compile(r"\]\(([^)\s]+)|\b([\w.+-]+@[\w-]+\.[\w.-]*\w|www\.[\w.-]*\w|10\.\d{4,}/[^\s)]*\w)")
CODE = re.compile(r"`+(?!-?\d[\d.,]* ?[A-Za-z%]*`)[^`]+`+")
"""Inline code, unless it is just a value."""


class Source:
    def __init__(self, text: str, addresses: Sequence[str] = ()) -> None:
        self.text = text
        # A date in figures names its month too.
        months = (MONTH_NAMES[int(month) - 1] for month in re.findall(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d", text))
        self.terms = set(terms(" ".join([text, *months])))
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
        return numerals.offered(self.text, english=self.language == "en")

    @cached_property
    def language(self) -> str:
        return language(self.text)

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.text)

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
        known = [*self._addresses, *addresses_of(self.text)]
        wanted = identity(address).removeprefix("doi.org/")
        return any(
            wanted in (identity(other).removeprefix("doi.org/"), identity(other).partition("/")[0]) for other in known
        )


def addresses_of(text: str) -> list[str]:
    text = CODE.sub(lambda code: code[0] if "://" in code[0] and " " not in code[0] else " ", text)
    others = (link or other for link, other in _OTHER_ADDRESS.findall(text))
    return list(dict.fromkeys([*addresses_in(text), *others]))


def quotations_of(text: str) -> list[str]:
    """A word or two in quotation marks is a term, not a quotation."""
    quoted = (
        "".join(groups)
        for groups in _QUOTATION.findall(CODE.sub(lambda code: code[0].replace('"', "").replace("'", ""), text))
    )
    return [words for words in quoted if len(terms(words.replace("_", ""))) >= _SHORTEST_QUOTATION_TERMS]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
