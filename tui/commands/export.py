"""`citewalk export`."""

from argparse import Namespace
from pathlib import Path

from agent import archive
from agent.errors import CitewalkError
from agent.export import FORMATS, export
from agent.state import fold_all


def run(arguments: Namespace) -> int:
    target = Path(arguments.output) if arguments.output not in (None, "-") else None
    kind = arguments.format or (target.suffix[1:] if target and target.suffix[1:] in FORMATS else "md")
    report = export(fold_all(archive.past_of(arguments.id)), Path(arguments.id).stem, kind)
    if not target:
        print(report, end="")
        return 0
    if target.resolve() == archive.path_of(arguments.id).resolve():
        raise CitewalkError(f"{target} is the session's own journal. Choose another file.")
    try:
        target.write_text(report, encoding="utf-8")
    except OSError as error:
        raise CitewalkError(f"{target} could not be written: {error.strerror}.") from error
    return 0
