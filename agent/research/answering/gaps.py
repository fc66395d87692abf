"""Recognising a sentence that only says what the sources do not cover. It makes no claim, so it needs no passage."""

import re

from agent.reading.words import content_terms

_SOURCES = r"(?:sources?|passages?|documents?|docs|notes|research|evidence|results|pages?|files?|text|excerpts?|I|we)"
_SAYING = (
    "say|state|give|mention|cover|specify|include|contain|show|provide|list|find|address|explain|describe|report|name"
    "|confirm|tell|indicate|identify|answer|support|discuss|establish|determine"
)
_GAP = re.compile(
    rf"(?i)\b{_SOURCES}\b[^.]{{0,40}}(\bnot|n[’']t|\bnever) (\w+ ){{0,2}}({_SAYING})"
    rf"|\b{_SOURCES} ({_SAYING}|found|gave|have|has|offer)s? (no|nothing)\b"
    r"|\b(no|none of the|neither|nothing in the) (\w+ ){0,2}(information|mention|sources?|passages?)\b"
    r"|(\bnot|n[’']t) (be )?(stated|covered|specified|mentioned|given|determined)\W*$"
    rf"|(\bnot|n[’']t) (be )?\w+ (in|by|from) (the|these|any|your)( of the)? (\w+ )?{_SOURCES}\b"
    r"|\b(Quellen|les sources|fuentes|fontes|fonti|источник\w*)\b[^.]{0,40}\b(nicht|keine?|ne|n['’]|no|não|non|не)\b"
    r"|(来源|资料|資料).{0,12}(没有|未|ありません)"
)
_TURN = re.compile(r"(?i);|,? \b(?:but|however|although|though|yet|aber|mais|pero)\b")
_MOST_TERMS_IN_ASIDE = 3


def states_only_a_gap(sentence: str) -> bool:
    """What follows a "but" may well be a claim."""
    clauses = _TURN.split(sentence)
    gaps = [bool(_GAP.search(clause)) for clause in clauses]
    asides = (len(content_terms(clause)) <= _MOST_TERMS_IN_ASIDE and not re.search(r"\d", clause) for clause in clauses)
    return any(gaps) and all(is_gap or is_aside for is_gap, is_aside in zip(gaps, asides, strict=True))
