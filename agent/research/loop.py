"""The research loop. Each turn of it reads the state and adds events, so a resumed run simply carries on."""

import asyncio
from collections.abc import Awaitable

from agent.events import AnswerRestarted, LimitReached
from agent.models.model import ModelError
from agent.research import budget
from agent.research.act import act, ready
from agent.research.answering.answer import answer
from agent.research.planning.planner import own_plan, plan
from agent.research.run import Run

_MOST_REJECTIONS = 3


async def investigate(run: Run) -> None:
    """Ends with a `Finished` event, or raises a CitewalkError when nothing could be done at all."""
    if run.turn.answer:
        run.log.emit(AnswerRestarted())
    breakdown = None
    try:
        await _in_time(run, _research(run), budget.research_seconds(run.turn.limits))
        if _has_nothing_to_go_on(run):  # Planning took all the time, but a search of our own needs little.
            await _in_time(run, _search_unaided(run), (run.log.seconds + run.turn.limits.seconds) / 2)
    except ModelError as error:
        if not run.turn.observed:
            raise
        breakdown = error
    await answer(run, breakdown)


async def _research(run: Run) -> None:
    while True:
        if ready(run.turn) and not run.turn.limit:
            await act(run)
        elif _wants_plan(run):
            try:
                await plan(run)
            except budget.LimitError as reached:
                run.log.emit(LimitReached(reached.limit))
        elif _has_nothing_to_go_on(run):
            await _search_unaided(run)
        else:
            return


async def _search_unaided(run: Run) -> None:
    run.log.emit(own_plan(run))
    await act(run)


async def _in_time(run: Run, work: Awaitable[None], until_seconds: float) -> None:
    try:
        async with asyncio.timeout(until_seconds - run.log.seconds):
            await work
    except TimeoutError:
        run.log.emit(LimitReached("seconds"))


def _wants_plan(run: Run) -> bool:
    turn, policy = run.turn, run.policy
    if not run.model or not turn.plan_due or turn.limit or turn.rejections >= _MOST_REJECTIONS or _is_cut_off(run):
        return False
    # A model that is not trusted to judge is asked again only to mend a failure.
    return policy.judges or not turn.steps or (bool(turn.missing) and turn.revision < (policy.most_revisions or 0))


def _has_nothing_to_go_on(run: Run) -> bool:
    """An empty plan is fine for small talk, and for a follow-up that earlier passages answer."""
    turn = run.turn
    chose_no_steps = turn.revision > 0 and (turn.chat or bool(run.state.passages))
    return not turn.steps and not chose_no_steps


def _is_cut_off(run: Run) -> bool:
    """Whether every place to search has proved unreachable, so that no new plan could help."""
    observations = [(step.call.tool, step.observation) for step in run.turn.observed if step.observation]
    unreachable = {tool for tool, observation in observations if observation.verdict == "unreachable"}
    return bool(unreachable) and all(name in unreachable for name, tool in run.tools.items() if tool.searches)
