"""What a transcript is meant as, and whether its speaker seems to be done."""

import re
from itertools import pairwise
from typing import Literal

Intent = Literal["nothing", "assent", "hush", "stop", "answer_now", "words"]
Ending = Literal["finished", "doubtful", "unfinished"]

_HESITATION = r"u+[hm]+|a+h+|ahem|e+r+m*|h+m+(?:ph)?|m+h*m*|huh|ugh|oh|ä+h*m*|euh|eh|(?:ha)+|a+cho*u*|cough\w*|you"
_POLITE = (
    "(?:can|could|would) you|please|now|okay|ok|just|thanks?(?: you)?|sorry|bitte|danke|por favor|gracias|merci"
    "|s'il (?:te|vous) plaît"
)
_ASSENT = (
    "yes|yeah|yep|okay|ok|(?:all )?right|sure|i see|got it|thanks|thank you|go(?: ahead| on| for it)?|(?:do|run) it"
    "|continue|(?:(?:that )?(?:looks|sounds|is) |that's )?(?:good|fine|great|cool|nice)"
    "|ja|genau|oui|d'accord|sí|vale|sim|sì"
)
_HUSH = "no|wait(?: a \\w+)?|(?:hold|hang) on|(?:be )?quiet|shut up|nein|non|warte|attends|espera"
_STOP = (
    "(?:stop|cancel)(?: it| that| talking| this| there| looking|(?: the| this)? (?:re)?search(?:ing)?)?"
    "|never ?mind|forget it|(?:that's )?enough|stopp|halt|arrête[zr]?|para|pare|basta|alto|ferma|стоп"
)


def _only(core: str, *around: str) -> re.Pattern[str]:
    """For words that hold `core`, and otherwise only politeness and what is `around` it."""
    return re.compile(rf"(?=.*\b(?:{core}) )(?>(?:{'|'.join([core, *around, _POLITE, _HESITATION])}) )+")


_INTENTS: dict[Intent, re.Pattern[str]] = {
    "nothing": re.compile(rf"(?>(?:{_HESITATION}) )*"),
    "stop": _only(_STOP, _HUSH),
    "hush": _only(_HUSH),
    "answer_now": _only("answer now"),
    "assent": _only(_ASSENT),
}
_GREETING = re.compile(r"(?i)(?:hello|hi|hey|good \w+|hallo|hola|bonjour|ciao|olá)\b")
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
    words = "".join(f"{word} " for word in _words(transcript))
    return next((intent for intent, pattern in _INTENTS.items() if pattern.fullmatch(words)), "words")


def ending_of(transcript: str) -> Ending:
    """Whisper may close even half a phrase with a mark, so the last word counts too."""
    if _UNFINISHED.search(transcript) or _DANGLING.search(transcript):
        return "unfinished"
    return "doubtful" if _is_brief(transcript) or _DOUBTFUL.search(transcript) else "finished"


def may_be_a_cough(transcript: str) -> bool:
    """Whisper makes a word or two of any noise from a throat."""
    is_meant = transcript.endswith("?") or _GREETING.match(transcript) or ending_of(transcript) == "unfinished"
    return _is_brief(transcript) and not is_meant


def repeats(transcript: str, spoken: str) -> bool:
    """Whether it is mostly words that were just spoken, in their order."""
    heard, said = (set(pairwise(words)) for words in map(_words, (transcript, spoken)))
    return len(heard) > 1 and len(heard & said) > 0.7 * len(heard)


def _is_brief(transcript: str) -> bool:
    # By length too, for scripts without spaces.
    return len(transcript.split()) <= 2 and len(transcript.encode()) <= 16


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.casefold().replace("’", "'"))
