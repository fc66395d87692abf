"""An answer as its reader gets it: marks numbered in order of use, each with its passage."""

import re
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from agent.marks import labels_in, rewrite_marks
from agent.records import Part, Passage, Record
from agent.state import State, Turn
from agent.text import one_line

_FRAGMENT_WORDS = 6
_ACTIVE = re.compile(r"(?P<kept>\\.|(?<!`)(`+)(?!`).+?(?<!`)\2(?!`))|<(?=\S)|!\[(?!\^)|\]\((?!https?://)|\]:")


class Answer(Record, frozen=True):
    parts: tuple[Part, ...]
    """With the reader's numbers in place of the session's labels."""
    citations: dict[int, Passage]

    @property
    def markdown(self) -> str:
        return joined(self.parts)


def joined(parts: tuple[Part, ...]) -> str:
    return "".join(part.text for part in parts if not part.withheld).strip()


def harmless(parts: tuple[Part, ...]) -> str:
    """For a file that other programs will render: no tag, no picture, and no link but to the web."""

    def defused(match: re.Match[str]) -> str:
        return match[0] if match["kept"] else f"{match[0][:-1]}\\{match[0][-1]}"

    return joined(
        tuple(part if part.kind == "code" else replace(part, text=_ACTIVE.sub(defused, part.text)) for part in parts)
    )


def source_name(passage: Passage) -> str:
    origin = passage.origin
    if passage.kind == "calculation":
        return f"Calculation: {passage.text}"
    details = [origin.title, passage.location, origin.date, "search snippet" if passage.kind == "snippet" else ""]
    return ", ".join(filter(None, details))


def source_line(passage: Passage) -> str:
    return one_line(source_name(passage) + ("" if passage.kind == "calculation" else f": {passage.origin.source}"))


def cited_labels(turn: Turn) -> list[int]:
    stated = (part for part in turn.answer if part.may_cite)
    return list(dict.fromkeys(label for part in stated for label in labels_in(part.text)))


def answer_of(turn: Turn, passages: dict[int, Passage]) -> Answer:
    numbers = {label: number for number, label in enumerate(cited_labels(turn), 1)}

    def renumbered(part: Part) -> Part:
        if not part.may_cite:
            return part
        return replace(part, text=rewrite_marks(part.text, lambda labels: sorted(numbers[n] for n in labels)))

    return Answer(tuple(map(renumbered, turn.answer)), {number: passages[n] for n, number in numbers.items()})


def link_to(passage: Passage) -> str | None:
    """An address that opens at the passage: by page in a PDF, and elsewhere by a text fragment."""
    source = passage.origin.source
    if not (on_web := source.startswith(("http://", "https://"))) and not Path(source).is_absolute():
        return None
    address = source if on_web else Path(source).as_uri()
    if passage.page:
        return f"{address}#page={passage.page}"
    # A browser matches within one element, and the last line of a table is a row, not its header.
    lines = passage.text.split("\n")
    opening = max(re.split(r" \| ", lines[-1]), key=len) if " | " in lines[0] else lines[0]
    words = " ".join(opening.removeprefix("- ").rstrip("…").split()[:_FRAGMENT_WORDS])[:80]
    return f"{address}#:~:text={quote(words, safe='').replace('-', '%2D')}"


def as_json(state: State, session: str | None, log: Path | None) -> dict[str, object]:
    """The last question's outcome, as `ask --json` prints it."""
    turn = state.turn
    answer = answer_of(turn, state.passages)
    return {
        "session": session,
        "log": str(log) if log else None,
        "model": turn.model,
        "status": turn.status,
        "limit": turn.limit,
        "error": turn.error,
        "answer": answer.markdown,
        "missing": turn.missing,
        "citations": [
            {
                "n": number,
                "source": passage.origin.source,
                "title": passage.origin.title,
                "date": passage.origin.date,
                "location": passage.location,
                "quote": passage.text,
                "link": link_to(passage),
                "kind": passage.kind,
            }
            for number, passage in answer.citations.items()
        ],
        "withheld": [{"sentence": part.text.strip(), "reason": part.withheld} for part in turn.answer if part.withheld],
        "steps": [
            {
                "goal": step.call.goal,
                "tool": step.call.tool,
                "input": step.call.input,
                "status": step.status if step.observation else "skipped",
                "observation": step.observation.text if step.observation else "",
            }
            for step in turn.steps
        ],
        "usage": {
            "input_tokens": turn.usage.input_tokens,
            "output_tokens": turn.usage.output_tokens,
            "model_calls": len(turn.calls),
            "cost": turn.usage.cost,
            "seconds": turn.seconds,
            "estimated": turn.usage.estimated,
        },
    }
