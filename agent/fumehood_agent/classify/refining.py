"""Tells a plugin's kind by the signature that it declares. None of the plugin's code runs here."""

import codecs
import re
from functools import cache

from fumehood_agent.classify.text import is_narrow_text, narrowed
from fumehood_core.kinds import Kind
from fumehood_core.plugins.catalogue import kinds

_OPENING_BYTES = 4096


def refined(found: tuple[Kind, str], head: bytes, size: int) -> tuple[Kind, str]:
    if not (signatures := _signatures_within(found[0])):
        return found
    opening = head[:_OPENING_BYTES]
    if found[0] == "text":  # however it was saved, a signature meets a byte a character
        opening = (
            opening.removeprefix(codecs.BOM_UTF8) if is_narrow_text(head) else narrowed(head, size) or b""
        )
    return next((kind for signature, kind in signatures if signature.match(opening)), found)


@cache
def _signatures_within(base: Kind) -> list[tuple[re.Pattern[bytes], tuple[Kind, str]]]:
    return [
        (re.compile(kind.signature, re.DOTALL), (name, kind.media_type))
        for name, kind in kinds().items()
        if kind.refines == base and kind.signature
    ]
