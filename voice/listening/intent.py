"""What a transcript is meant as, and whether its speaker seems to be done."""

import re
from itertools import pairwise
from typing import Literal

Intent = Literal["nothing", "assent", "stop", "answer_now", "words"]
Ending = Literal["finished", "doubtful", "unfinished"]

_HESITATION = r"u+[hm]+|a+h+|ahem|e+r+m*|h+m+|m+h*m*|huh|ugh|oh|ä+h*m*|euh|eh|(?:ha)+|coughs?|coughing|you"
_POLITE = "please|now|okay|ok|no|just|bitte|por favor|s'il (?:te|vous) plaît"
_ASSENT = "yes|yeah|yep|okay|ok|right|sure|i see|go|ahead|on|continue|ja|genau|oui|d'accord|sí|vale|sim|sì"
_STOP = (
    "stop(?: it| that| talking| searching| the research)?|cancel(?: that| it)?|never ?mind|wait|(?:hold|hang) on"
    "|(?:be )?quiet|(?:that's )?enough|shut up|stopp|halt|arrête[zr]?|para|pare|basta|alto|ferma|стоп"
)
_PHRASES: dict[Intent, str] = {
    "nothing": _HESITATION,
    "assent": f"{_HESITATION}|{_ASSENT}",
    "answer_now": f"{_HESITATION}|{_POLITE}|answer now",
    "stop": f"{_HESITATION}|{_POLITE}|{_STOP}",
}
_WHOLLY = {intent: re.compile(rf"(?:(?>(?:{phrases})(?: |$)))*") for intent, phrases in _PHRASES.items()}
_ONLY_POLITE = re.compile(rf"(?:(?>(?:{_HESITATION}|{_POLITE})(?: |$)))*")
_CANNOT_END = (
    "a|an|the|and|or|but|because|if|than|between|versus|my|your|whether|u[hm]+|erm?"
    "|und|oder|aber|der|die|den|dem|von|zwischen|et|ou|le|la|les|de|du|des|el|los|las|del|que"
)
_ONLY_AN_OPENING = "so|well|(?:what|who|where|when|how)(?: is| are| was| were| does| did)?|(?:c\\w+ you )?tell me"
_UNFINISHED = re.compile(rf"(?i)(?:[,;:–—…-]|\.\.\.|(?:\b(?:{_CANNOT_END})|^(?:{_ONLY_AN_OPENING}))[.?!]?)$")
_PREPOSITION = r"\b(?:of|to|for|in|on|at|with|about|from|by)"
_DANGLING = re.compile(rf"(?i){_PREPOSITION}\.?$")
_DOUBTFUL = re.compile(rf"(?i)(?:\w|(?:{_PREPOSITION}|\b(?:is|are|was|were))[.?!])$")


def intent_of(transcript: str) -> Intent:
    words = " ".join(_words(transcript))
    for intent, pattern in _WHOLLY.items():
        if pattern.fullmatch(words) and (intent in ("nothing", "assent") or not _ONLY_POLITE.fullmatch(words)):
            return intent
    return "words"


def ending_of(transcript: str) -> Ending:
    """Whisper may close even half a phrase with a mark, so the last word counts too."""
    if _UNFINISHED.search(transcript) or _DANGLING.search(transcript):
        return "unfinished"
    return "doubtful" if _is_brief(transcript) or _DOUBTFUL.search(transcript) else "finished"


def may_be_a_cough(transcript: str) -> bool:
    """Whisper makes a word or two of any noise from a throat."""
    return _is_brief(transcript) and not transcript.endswith("?") and ending_of(transcript) != "unfinished"


def repeats(transcript: str, spoken: str) -> bool:
    """Whether it is mostly words that were just spoken, in their order."""
    heard, said = (set(pairwise(words)) for words in map(_words, (transcript, spoken)))
    return len(heard) > 1 and len(heard & said) > 0.7 * len(heard)


def _is_brief(transcript: str) -> bool:
    # By length too, for scripts without spaces.
    return len(transcript.split()) <= 2 and len(transcript.encode()) <= 16


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.casefold().replace("’", "'"))
