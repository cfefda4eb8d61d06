"""What the server tells whoever runs it. Paths and settings are for them, and not for the API's users."""

import sys

from fumehood_core.terminal import inert


def tell(message: str) -> None:
    print(inert(message, keep="\n"), file=sys.stderr, flush=True)
