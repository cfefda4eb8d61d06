"""Failures that a caller can act on. A message names the cause and the fix, and quotes no one's words."""

from fumehood_core.errors import SetupError


class Refusal(SetupError):
    """The API answers with this status and code. In a tool, the message goes back to the model."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code
