"""An answer on its way to a person, piece by piece."""

from collections.abc import Callable

from fumehood_assistant.context import Context
from fumehood_assistant.guard.links import defuse
from fumehood_assistant.guard.redacting import redactor
from fumehood_core.words import Words


class AnswerFilter:
    """A front end fetches an image unasked, so an address in an answer could carry a file's secrets away."""

    def __init__(self, context: Context, untrusted: Callable[[], bool]) -> None:
        self._untrusted = untrusted
        self._words = Words()
        self._redacting = None
        if hider := redactor(context):
            from fumehood_core.redaction.stream import RedactingStream

            self._redacting = RedactingStream(hider)

    def feed(self, piece: str) -> str:
        return self._safe(self._words.feed(self._redacting.feed(piece) if self._redacting else piece))

    def finish(self) -> str:
        rest = self._words.feed(self._redacting.finish()) if self._redacting else ""
        return self._safe(rest + self._words.finish())

    def _safe(self, words: str) -> str:
        return defuse(words) if words and self._untrusted() else words


def screened(context: Context, text: str, *, untrusted: bool = True) -> str:
    """A whole text of a model's, as a person may be shown it."""
    screen = AnswerFilter(context, lambda: untrusted)
    return screen.feed(text) + screen.finish()
