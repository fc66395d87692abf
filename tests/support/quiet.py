class Quiet:
    """A watcher that only remembers what it was told."""

    def __init__(self):
        self.notices = []
        self.progress = []

    def notice(self, text):
        self.notices.append(text)

    def show(self, update):
        self.progress.append(update)
