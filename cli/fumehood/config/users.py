"""A user's name, as people type it. It is also the name of the folder of their uploads."""

import re
import unicodedata

from fumehood_core.errors import SetupError


def user_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", typed.strip().lower())
    if not re.fullmatch(r"\w[\w.@+-]{0,62}", name):
        raise SetupError(
            f"{typed!r} cannot name a user. Use up to 63 letters, digits and `._@+-`, with no sign first."
        )
    return name
