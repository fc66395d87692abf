"""Checking each piece of an answer as it completes, and mending its citations or withholding it."""

import re
from collections.abc import Iterator

from agent.marks import MARK, as_marks, labels_in, rewrite_marks, without_marks
from agent.reading.words import content_terms, content_words, language, terms
from agent.records import Part
from agent.research.answering import numerals
from agent.research.answering.figures import Figure
from agent.research.answering.gaps import states_only_a_gap
from agent.research.answering.pieces import Piece
from agent.research.answering.support import Evidence, Statement, Support
from agent.research.policy import Policy

_SOURCE_LIST = re.compile(rf"(?i)\W*(sources?|references|citations)\W*(?:{MARK}\W*)*$|{MARK}:? *<?(https?://|/)")
_OTHER_MARKS = re.compile(
    r"(?i)[\[【](?:(?:passage|source)s? )?(\d{1,5})(?:†[^\]】]*|, pp?\. ?[\d–-]+)?[\]】](?:\(\S+\))?"
)
_BRACKETED = re.compile(rf"`[^`]*`|(?P<code>[A-Za-z_][\w.]*)?(?P<list>{MARK})")
_NAMES_A_DEFAULT = re.compile(r"(?i)\bdefault( \w+)? is\b")
_ENDING = re.compile(r"[.!?:;。！？]*[*_]*$")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_UNCITED = " *(uncited)*"
_FEWEST_CLAIM_TERMS = 3


class Checker:
    def __init__(self, evidence: Evidence, policy: Policy) -> None:
        self._evidence = evidence
        self._policy = policy
        self._written = ""
        self._known: list[Figure] = []
        self._previous: list[Figure] = []
        self._owed_lead: str | None = None
        self._table: list[list[str]] = []
        self._items = 0
        self._follows_code = False

    def check(self, piece: Piece) -> list[Part]:
        lead = self._lead(piece)
        if piece.kind != "row":
            self._table = []
        if piece.kind == "code":  # It cannot be checked, and a small model's is seldom right.
            self._follows_code = True
            return [Part(lead + piece.text, "code")] if self._policy.keeps_uncited else []
        is_only_marks = not without_marks(piece.text).strip()
        if is_only_marks and self._follows_code and (labels := self._valid(piece.text)):
            return [Part(lead + as_marks(labels))]
        self._follows_code = False
        if is_only_marks or _SOURCE_LIST.match(piece.text):
            self._owed_lead = lead
            return []
        if piece.kind == "heading":
            return [Part(lead + self._with_labels(piece.text, self._valid(piece.text)))]
        if piece.kind == "row":
            return list(self._row(lead, self._protected(piece.text)))
        parts = self._sentence(lead, self._protected(piece.text))
        if not parts or parts[0].withheld:
            self._owed_lead = lead
        return parts

    def _lead(self, piece: Piece) -> str:
        """When a piece is left out, the next one takes over its paragraph break or list marker."""
        owed, self._owed_lead = self._owed_lead, None
        if "\n" in piece.lead and piece.lead.strip():
            self._items += 1
        elif "\n" in piece.lead and without_marks(piece.text).endswith(":"):
            self._items = 0
        if owed is None:
            return piece.lead
        if "\n" not in piece.lead:
            return owed
        return "\n" + piece.lead if owed.count("\n") > piece.lead.count("\n") else piece.lead

    def _sentence(self, lead: str, text: str) -> list[Part]:
        bare = without_marks(text)
        if not self._policy.judges and bare in self._written:  # Small models go round in circles.
            return []
        self._written += f" {bare}"
        counts, is_gap = frozenset({self._items, self._items + 1}) - {0, 1}, states_only_a_gap(bare)
        support = self._support(Statement(bare, labels_in(text), "", self._known, self._previous, counts, is_gap))
        if support.fault:
            return [Part(lead + bare, withheld=support.fault)]
        if not self._policy.keeps_uncited and (reason := _too_weak(bare, support, self._evidence, is_gap)):
            return [Part(lead + bare, withheld=reason)]
        self._known, self._previous = self._known + support.figures, support.figures
        if is_gap:
            return [Part(lead + bare, "gap")]
        is_claim = support.figures or (
            len(content_terms(bare)) >= _FEWEST_CLAIM_TERMS and not bare.rstrip("*").endswith(":")
        )
        if not is_claim and self._policy.keeps_uncited:  # Such as "Yes", which has no words to compare.
            return [Part(lead + self._with_labels(text, labels_in(text) and (support.labels or self._valid(text))))]
        if support.doubt:
            return [Part(lead + _before_ending(bare, _UNCITED), "uncited")]
        return [Part(lead + self._with_labels(text, support.labels))]

    def _row(self, lead: str, text: str) -> Iterator[Part]:
        """Each cell is checked alone. One that fails is left empty, and the table keeps its shape."""
        cells = _CELL_BREAK.split(text.strip())[1:]
        cells = cells[:-1] if not cells[-1] else cells
        self._table.append([without_marks(cell) for cell in cells])
        header, row = self._table[0], self._table[-1]
        if len(self._table) == 1 or not text.strip("|:- "):
            yield Part(lead + self._with_labels(text, self._valid(text)))
            return
        line, in_row = lead + "|", list[Figure]()
        for column, cell in enumerate(cells):
            above = [
                figure
                for earlier in self._table[1:-1]
                for figure in numerals.claimed("".join(earlier[column : column + 1]))
            ]
            context = f"a {row[0]} {''.join(header[column : column + 1])}"
            is_total = re.search(r"(?i)total|sum|average|mean|differen|change|ratio|combined|gap", row[0])
            statement = Statement(
                row[column],
                labels_in(cell) or labels_in(text),
                context,
                above if is_total else in_row,
                counts=frozenset({len(self._table) - 2}),
            )
            support = self._support(statement)
            if support.fault:
                yield from (Part(line + " "), Part(row[column].strip(), withheld=support.fault))
                line = "— |"
                continue
            in_row = in_row + support.figures
            self._known += support.figures
            in_other_cells = set(labels_in(line + "".join(cells[column + 1 :])))
            is_bare = not labels_in(cell) and (not support.figures or set(support.labels) <= in_other_cells)
            # A cell's few words say too little to overrule the model, so only a figure can move its citation.
            labels = [] if is_bare else support.labels if support.figures else self._valid(cell)
            line += f" {self._with_labels(cell.strip(), labels)} |"
        yield Part(line)

    def _support(self, statement: Statement) -> Support:
        return self._evidence.support(
            statement, language(f"{self._written[-1_500:]} {self._evidence.asked.text[-300:]}")
        )

    def _valid(self, text: str) -> list[int]:
        return [label for label in labels_in(text) if label in self._evidence.sources]

    def _protected(self, text: str) -> str:
        """Bring other forms of citation to ours, and set as code the brackets that are data, such as `argv[1]`."""

        def protect(match: re.Match[str]) -> str:
            if not match["list"]:
                return match[0]
            numbers = list(map(int, re.findall(r"\d+", match["list"])))
            is_quoted = (match["code"] or numbers[1:]) and any(
                match[0] in source.text for source in self._evidence.sources.values()
            )
            return (
                f"`{match[0]}`"
                if is_quoted or 0 in numbers or (numbers[0] > 1_500 and not self._valid(match[0]))
                else match[0]
            )

        parts = re.split(r"(`[^`]*`)", _BRACKETED.sub(protect, text))
        return "".join(part if part.startswith("`") else _OTHER_MARKS.sub(r"[\1]", part) for part in parts)

    @staticmethod
    def _with_labels(text: str, labels: list[int]) -> str:
        """Marks that hold stay where the model put them, and the others follow at the end."""
        kept = rewrite_marks(text, lambda cited: [label for label in cited if label in labels])
        added = [label for label in labels if label not in labels_in(kept)]
        return rewrite_marks(_before_ending(kept, f" {as_marks(added)}"), list) if added else kept


def _too_weak(text: str, support: Support, evidence: Evidence, is_gap: bool) -> str:
    """A small model's sentence must add something to the question, and what it adds must be in its passages."""
    if is_gap or not _adds_to(evidence.asked.text, text):
        return "it does not answer the question"
    if support.doubt or not support.labels:
        return support.doubt or "no passage says this"
    if text.endswith(":") or " > " in text:  # A lead-in to nothing, or an echo of a passage's heading.
        return "it does not answer the question"
    is_other_value = _is_not_the_default(content_terms(text) - evidence.asked.terms, evidence)
    return "the passage does not give this as the default" if is_other_value else ""


def _adds_to(question: str, text: str) -> bool:
    """By whole words but for their endings, since `contextmanager` does answer a question about context managers."""
    asked = [word.casefold() for word in content_words(question)]
    words = [word.casefold() for word in content_words(text)]
    is_new = (
        not word.isalpha() or not any(other.startswith(word[: max(len(word) - 3, 3)]) for other in asked)
        for word in words
        if word not in asked
    )
    return any(is_new) or any(option not in question for option in re.findall(r"(?<!\w)--?\w[\w-]*", text))


def _is_not_the_default(added: set[str], evidence: Evidence) -> bool:
    """Asked for a default, a small model gives any value that it sees, even beside a sentence that names another."""
    sentences = [sentence for source in evidence.sources.values() for sentence in source.sentences]
    if "default" not in evidence.asked.text.lower().rpartition("\n")[2] or not any(
        map(_NAMES_A_DEFAULT.search, sentences)
    ):
        return False
    held = {sentence: len(added & set(terms(sentence))) for sentence in sentences}
    return 2 * max(held[sentence] for sentence in sentences if "default" in sentence.lower()) < max(held.values())


def _before_ending(text: str, addition: str) -> str:
    ending = _ENDING.search(text)
    at = ending.start() if ending and not ending[0].endswith(("*", "_")) else len(text)
    return text[:at] + addition + text[at:]
