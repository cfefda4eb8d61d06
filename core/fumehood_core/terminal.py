"""Keeps text from files, names and models from acting on a terminal."""

import re

# Control characters, and the marks that reorder text or hide in it.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]")


def inert(text: str, *, keep: str = "") -> str:
    """Spells out each such character, except those in `keep`."""
    return _ACTIVE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
