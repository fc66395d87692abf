"""`citewalk doctor`."""

import asyncio
from argparse import Namespace

from agent.checkup import check_up
from tui.commands.output import Terminal
from tui.quiet import native_errors_hidden
from voice.checkup import check_audio


def run(arguments: Namespace) -> int:
    with native_errors_hidden():
        return asyncio.run(_report(arguments))


async def _report(arguments: Namespace) -> int:
    terminal, faults = Terminal(), 0
    async for check in check_up(vars(arguments), terminal, check_audio):
        terminal.clear()
        print(
            f"{'✓' if check.passed else '−' if check.is_optional else '✗'} {check.subject:<10} {check.finding}",
            flush=True,
        )
        faults += not (check.passed or check.is_optional)
    return int(faults > 0)
