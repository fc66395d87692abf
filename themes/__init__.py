"""How the app looks."""

from pathlib import Path

STYLESHEET = Path(__file__).with_name("citewalk.tcss")
