"""The report as Markdown with footnotes."""

from urllib.parse import quote

from msgspec.structs import replace

from agent.marks import rewrite_marks
from agent.records import Passage
from agent.report import answer_of, harmless, link_to, source_name
from agent.state import State
from agent.text import as_markdown, one_line


def as_markdown_report(state: State) -> str:
    """Footnotes are numbered through the whole report."""
    sections, footnotes = [f"# {as_markdown(one_line(state.name))}"] * bool(state.name), list[Passage]()
    for turn in state.turns:
        answer, before = answer_of(turn, state.passages), len(footnotes)
        footnotes += answer.citations.values()

        def footnoted(text: str, before: int = before) -> str:
            return rewrite_marks(text, lambda numbers: [before + number for number in numbers], "[^{}]")

        parts = tuple(
            replace(part, text=footnoted(part.text)) if part.kind == "prose" else part for part in answer.parts
        )
        sections.append(f"{'##' if state.name else '#'} {as_markdown(one_line(turn.question))}")
        sections.append(harmless(parts) or f"*No answer: {as_markdown(turn.error or turn.status or 'interrupted')}*")
    sections += [f"[^{number}]: {_footnote(passage)}" for number, passage in enumerate(footnotes, 1)]
    return "\n\n".join(sections) + "\n"


def _footnote(passage: Passage) -> str:
    name = as_markdown(one_line(source_name(passage)))
    if link := link_to(passage):
        return f"[{name}]({quote(link, safe='%/:?#@&=+,;~!$')}): “{as_markdown(one_line(passage.text))}”"
    return name
