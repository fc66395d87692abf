"""Telling a reply from the thinking that some models write into it."""

import re

_OPENERS = ("<think>", "<thinking>", "<thought>", "<reasoning>", "[THINK]")
_CLOSERS = tuple(f"{tag[0]}/{tag[1:]}" for tag in _OPENERS)
# A tag after a backtick is being talked about.
_TAG = re.compile("(?<!`)(?:" + "|".join(map(re.escape, _OPENERS + _CLOSERS)) + ")")


class ThinkingFilter:
    """Follows one streamed reply.

    Some chat templates write the opening tag themselves, so that the closing tag comes alone and voids all before it.
    Once a model has shown that, its text is held until the tag or the end of the stream.
    """

    def __init__(self, expect_lone_closer: bool) -> None:
        self.saw_tag = False
        self.saw_lone_closer = False
        self._holding = expect_lone_closer
        self._thinking = False
        self._said = ""
        self._undecided = ""

    def feed(self, text: str) -> str:
        """Return the whole reply so far."""
        text, start = self._undecided + text, 0
        for tag in _TAG.finditer(text):
            self._take(text[start : tag.start()])
            start, self.saw_tag, self._holding = tag.end(), True, False
            if tag[0] in _CLOSERS and not self._thinking:
                self._said, self.saw_lone_closer = "", True
            self._thinking = tag[0] in _OPENERS
        rest = text[start:]
        self._undecided = _possible_tag_start(rest)
        self._take(rest.removesuffix(self._undecided))
        return "" if self._holding else self._said.lstrip()

    def finish(self, cut: bool) -> str:
        self._take(self._undecided)
        return "" if self._holding and cut else self._said.lstrip()

    def _take(self, text: str) -> None:
        if not self._thinking:
            self._said += text


def _possible_tag_start(text: str) -> str:
    ending = re.search(r"`?[<\[]/?[A-Za-z]{0,10}$|`$", text[-13:])
    is_start = ending and any(tag.startswith(ending[0].lstrip("`")) for tag in _OPENERS + _CLOSERS)
    return ending[0] if ending and is_start else ""
