"""What the parts of one run share."""

from collections.abc import Mapping
from dataclasses import dataclass

from agent.log import Log
from agent.models.model import Model
from agent.research.policy import CAPABLE, SMALL, Policy
from agent.state import State, Turn
from agent.tools.tool import Tool


@dataclass(frozen=True)
class Run:
    log: Log
    model: Model | None
    tools: Mapping[str, Tool]

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def turn(self) -> Turn:
        return self.log.turn

    @property
    def policy(self) -> Policy:
        """With no model there is nobody but the program to judge a weak match."""
        return CAPABLE if self.model and not self.model.traits.small else SMALL
