"""Running the answer check by itself."""

from agent.records import Origin, Passage
from agent.research.answering.check import Checker
from agent.research.answering.pieces import Splitter
from agent.research.answering.support import Evidence
from agent.research.policy import CAPABLE


def checked(answer, texts, question="Tell me.", policy=CAPABLE):
    """The answer's parts. `texts` maps labels to passages."""
    passages = {
        label: Passage(Origin(f"https://example.org/{'p' * label}", "Guide"), text) for label, text in texts.items()
    }
    checker = Checker(Evidence(passages, question, "2027-01-02", policy.least_overlap), policy)
    return [part for piece in Splitter().pieces(answer, is_whole=True) for part in checker.check(piece)]
