"""`citewalk doctor`."""

import asyncio
from argparse import Namespace

from agent.checkup import check_up
from tui.commands.output import Terminal


def run(arguments: Namespace) -> int:
    return asyncio.run(_report(arguments))


async def _report(arguments: Namespace) -> int:
    terminal, faults = Terminal(), 0
    async for check in check_up(vars(arguments), terminal):
        terminal.clear()
        print(f"{'✓' if check.passed else '✗'} {check.subject:<10} {check.finding}", flush=True)
        faults += not check.passed
    return int(faults > 0)
