"""The program's own words, in the languages that it has them in."""

import tomllib
from importlib.resources import files

PHRASES: dict[str, dict[str, str]] = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
