"""Errors, sorted by who can act on them."""


class SetupError(Exception):
    """The command cannot run. The message names the cause and the fix; the exit code is 2."""


class ItemError(Exception):
    """One item failed, and the run goes on.

    A lasting failure follows from the bytes and the recipe alone, so it is remembered like an answer.
    """

    def __init__(self, code: str, message: str, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.lasting = lasting


class PromptTooLong(ItemError):
    """The request is past the model's context window. A reader answers this by splitting it."""

    def __init__(self, message: str) -> None:
        super().__init__("prompt_too_long", message)
