"""Where the user types."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.events import Key
from textual.message import Message
from textual.widgets import TextArea


class Prompt(TextArea):
    """A TextArea, since an Input would keep only the first line of a paste."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Ask"),
        Binding("ctrl+j,shift+enter", "new_line", "New line", show=False),
    ]

    class Submitted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(placeholder="Ask a question", highlight_cursor_line=False)
        self.cursor_blink = False  # Blinking would keep an idle app awake.

    def on_key(self, key: Key) -> None:
        """A binding would run out of order with fast typing, and send half a question."""
        if action := {"enter": self.action_submit, "ctrl+j": self.action_new_line}.get(key.key):
            key.stop().prevent_default()
            action()

    def action_submit(self) -> None:
        if self.text.strip():
            self.post_message(self.Submitted(self.text))
            self.clear()

    def action_new_line(self) -> None:
        self.insert("\n")
