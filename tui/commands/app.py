"""`citewalk`, which opens the app."""

from argparse import Namespace

from agent.session import Session
from agent.settings import load_settings
from tui.app import Citewalk


def run(arguments: Namespace) -> int:
    app = Citewalk(Session(load_settings(vars(arguments))), " ".join(arguments.question))
    app.run()
    return app.return_code or 0
