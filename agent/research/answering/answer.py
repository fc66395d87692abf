"""Ending a run: the model's checked answer or the best passages quoted, then what is missing, then the status."""

import asyncio

from agent.errors import CitewalkError
from agent.events import AnswerRestarted, Finished, LimitReached, Wrote
from agent.marks import without_marks
from agent.models.model import ModelError
from agent.records import Limit, Message, Part, Status
from agent.report import cited_labels
from agent.research import budget
from agent.research.answering import evidence
from agent.research.answering.check import Checker
from agent.research.answering.pieces import Piece, Splitter
from agent.research.answering.support import Evidence
from agent.research.calls import call_model
from agent.research.run import Run
from agent.text import as_markdown, clip

_FEWEST_QUOTES = 3
_MOST_LISTED_GOALS = 12
_LIMIT_NAMES: dict[Limit, str] = {"steps": "step", "tokens": "token", "seconds": "time", "cost": "cost"}


async def answer(run: Run, breakdown: ModelError | None) -> None:
    """`breakdown` is the failure that ended the research, if the model died during it."""
    if not run.turn.chat and not evidence.candidates(run):
        _finish_without_evidence(run, breakdown)
        return
    is_whole = False
    if run.model and not breakdown:
        try:
            async with asyncio.timeout(run.turn.limits.seconds - run.log.seconds):
                is_whole = await _Writer(run).write()
        except TimeoutError:
            run.log.emit(LimitReached("seconds"))
        except budget.LimitError as reached:
            run.log.emit(LimitReached(reached.limit))
        except ModelError as error:
            if run.turn.chat:
                raise
            breakdown = error
    _finish(run, _conclude(run, is_whole, breakdown), breakdown)


def _conclude(run: Run, is_whole: bool, breakdown: ModelError | None) -> Status:
    """Judge what the model wrote. When that is of no use, the passages speak for themselves."""
    turn = run.turn
    kinds = {part.kind for part in turn.answer if part.text.strip() and not part.withheld}
    if turn.chat:
        return "unsourced"
    if cited_labels(turn) and not breakdown:
        if not is_whole and not turn.limit:
            _remark(run, "The answer was cut off at its length limit. Ask for more, or use --depth deep.")
        has_gaps = turn.limit or turn.missing or any(part.withheld for part in turn.answer)
        return "answered" if is_whole and not has_gaps else "partial"
    if is_whole and "gap" in kinds:  # It read the passages, and says that they do not hold the answer.
        return "partial" if turn.limit else "no_evidence"
    _quote(run, breakdown, keep_answer=is_whole)
    return "partial"


class _Writer:
    """Streams the model's answer through the check and into the log."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._splitter = Splitter()
        self._checker: Checker | None = None
        self._shown: list[int] = []

    async def write(self) -> bool:
        """Return whether the answer is whole."""
        reply = await call_model(self._run, "answer", self._prompt, on_text=self._take)
        self._take(reply.text, is_whole=not reply.cut)
        return not reply.cut

    def _prompt(self, tokens: int) -> tuple[Message, ...]:
        messages, self._shown = evidence.messages(self._run, tokens)
        self._splitter, self._checker = Splitter(), None
        return messages

    def _take(self, text: str, is_whole: bool = False) -> str:
        if not text.startswith(self._splitter.taken):  # It was the model thinking aloud.
            self._run.log.emit(AnswerRestarted())
            self._splitter, self._checker = Splitter(), None
        for piece in self._splitter.pieces(text, is_whole=is_whole):
            for part in self._checked(piece):
                self._run.log.emit(Wrote(part))
        return text[len(self._splitter.taken) :]

    def _checked(self, piece: Piece) -> list[Part]:
        run, state = self._run, self._run.state
        if run.turn.chat:
            return [Part(piece.lead + without_marks(piece.text))]
        if not self._checker:
            # A note may carry a figure from a passage that the request had no room for.
            labels = self._shown + (evidence.candidates(run) if run.policy.judges else [])
            questions = "\n".join(turn.typed for turn in state.turns)
            passages = {label: state.passages[label] for label in labels}
            self._checker = Checker(
                Evidence(passages, questions, run.turn.time[:10], run.policy.least_overlap), run.policy
            )
        return self._checker.check(piece)


def _quote(run: Run, breakdown: ModelError | None, *, keep_answer: bool) -> None:
    if run.turn.answer and not keep_answer:
        run.log.emit(AnswerRestarted())
    if breakdown:
        reason = f"The model failed. {as_markdown(str(breakdown))}"
    elif not run.model:
        reason = "No model is in use."
    elif keep_answer:
        reason = "The model wrote nothing that could be tied to a passage."
    else:
        reason = "No answer could be written within the limits."
    _remark(run, f"{reason} These are the best passages found:")
    goals = sum(step.status == "done" for step in run.turn.steps)
    for label in evidence.candidates(run)[: max(goals, _FEWEST_QUOTES)]:
        passage = run.state.passages[label]
        lines = [f"{passage.location}:"] * bool(passage.location) + clip(passage.text, 1_200).split("\n")
        quoted = "  \n> ".join(as_markdown(line.strip()) for line in lines if line.strip())
        run.log.emit(Wrote(Part(f"\n\n> {quoted} [{label}]")))


def _finish_without_evidence(run: Run, breakdown: ModelError | None) -> None:
    """The model is not asked, since it could only make something up."""
    observations = [step.observation for step in run.turn.observed if step.observation]
    if observations and all(observation.verdict == "unreachable" for observation in observations):
        raise CitewalkError(
            f"No source could be reached, so the network seems to be down. {observations[0].text} "
            "Check the connection or proxy, or research your own files with --docs PATH."
        )
    if breakdown:
        raise breakdown
    _remark(run, "Nothing relevant was found, so there is no answer. Try other words or other sources.")
    _finish(run, "no_evidence" if observations else "partial", None)


def _finish(run: Run, status: Status, breakdown: ModelError | None) -> None:
    turn = run.turn
    if turn.limit:
        _remark(run, f"The research stopped at its {_LIMIT_NAMES[turn.limit]} limit. Raise it with --max-{turn.limit}.")
    elif turn.rejections and turn.plan_due and run.policy.judges:
        _remark(run, "The research stopped because the model gave no usable new step.")
    elif turn.pace == "answer_now" and turn.missing:
        _remark(run, "The research stopped early, as you asked.")
    if missing := turn.missing:
        listed = [as_markdown(goal) for goal in missing[:_MOST_LISTED_GOALS]]
        listed += [f"and {len(missing) - len(listed)} more"] * (len(missing) > len(listed))
        _remark(run, "\n- ".join(["Not found:", *listed]))
    if run.model and run.model.traits.caveat:
        _remark(run, f"*{run.model.traits.caveat}*")
    run.log.emit(Finished(status, str(breakdown) if breakdown else None))


def _remark(run: Run, text: str) -> None:
    fences = sum(part.kind == "code" and part.text.strip().startswith("```") for part in run.turn.answer)
    if fences % 2:  # An answer that was cut off in its code.
        run.log.emit(Wrote(Part("\n```", "code")))
    run.log.emit(Wrote(Part(f"\n\n{text}", "remark")))
