"""The single lines above and below the panes."""

from textual.content import Content
from textual.widgets import Static

from agent.events import Progress
from agent.settings import Settings
from agent.state import State
from agent.text import one_line
from tui import wording

_ACTIVITIES = {"plan": "Planning…", "replan": "Reviewing the results…", "answer": "Writing the answer…"}


class Bar(Static):
    def say(self, content: Content) -> None:
        if content != self.content:
            self.update(content, layout=False)


class TitleBar(Bar):
    def show(self, state: State, settings: Settings) -> None:
        model = next((turn.model for turn in reversed(state.turns) if turn.model), settings.model)
        sources = ["docs"] * bool(settings.docs) + [source.partition("=")[0] for source in settings.sources]
        details = one_line(f"{model} · {', '.join(sources)} · {settings.depth}")
        self.say(Content.assemble(("citewalk ", "bold $accent"), details))


class StatusBar(Bar):
    def show(self, state: State, progress: Progress | None) -> None:
        self.say(Content(one_line(_status(state, progress))))


def _status(state: State, progress: Progress | None) -> str:
    if not state.turns:
        return ""
    turn = state.turn
    if progress:
        share = progress.done / progress.total if progress.total else 0
        return f"{progress.task} {wording.bar(share, 20)} {share:.0%}" if progress.total else f"{progress.task}…"
    if turn.status:
        return wording.totals(turn)
    if turn.calling:
        return _ACTIVITIES[turn.calling]
    return "Researching…" if turn.model else "Getting ready…"
