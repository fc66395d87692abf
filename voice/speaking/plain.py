"""Markdown as the words that a person would read out of it."""

import regex
from markdown_it import MarkdownIt

from agent.marks import without_marks

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_ADDRESS = regex.compile(
    r"(?:\b(?:at|on|from|see|under):? )?<?(?:\b[a-z][a-z+]*://|\bwww\.|\b(?:[\w-]+\.)+\p{L}{2,}/)\S*?>?(?=[.,;:!?)]*(?:\s|$))"
)
_RULE = regex.compile(r"[\s|:-]*")
_UNSPEAKABLE = regex.compile(r"\(\s*\)|[\[\]{}*#`\\^\p{Extended_Pictographic}\p{Variation_Selector}](?<!\b[CF]#)")


def plain(markdown: str) -> str:
    """With no marks, addresses or pictures. A table's row becomes its cells, one after another."""
    if _RULE.fullmatch(markdown):
        return ""
    blocks = (block.children or [] for block in _MARKDOWN.parse(without_marks(markdown.strip())))
    kept = (token for tokens in blocks for token in [*tokens, None])
    text = "".join(
        " " if not token or token.type.endswith("break") else token.content * (token.type != "image") for token in kept
    )
    text = regex.sub(r"(?<=\d) ?\* ?(?=\d)", " × ", _ADDRESS.sub("", text))
    cells = (" ".join(cell.split()) for cell in _UNSPEAKABLE.sub(" ", text).replace("_", " ").split("|"))
    text = regex.sub(r" (?=[.,;!?](?:\s|$))", "", ", ".join(filter(None, cells)))
    return text if regex.search(r"\w", text) else ""
