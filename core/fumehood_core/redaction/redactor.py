"""Swaps personal data for placeholders, and back."""

import hmac
import re
from collections.abc import Collection, Iterable

from fumehood_core.fields import PersonalData
from fumehood_core.redaction.finding import Found, find

_TAG_LETTERS = "bcdfghjkmnpqrstv"  # no digits, which could be taken for a number; and no words
_PLACEHOLDER = re.compile(rf"(?i)(\[)?((?:EMAIL|PHONE|CARD|ACCOUNT)_[{_TAG_LETTERS}]{{8}})(?(1)\])")


class Redactor:
    """With one secret a value always gets one placeholder. With none, a placeholder gives only the kind."""

    def __init__(self, kinds: Collection[PersonalData], secret: str | None) -> None:
        self.kinds = kinds
        self._secret = secret
        self._originals: dict[str, str] = {}

    def redact(self, text: str) -> str:
        return self.replace(text, find(text, self.kinds))

    def replace(self, text: str, finds: Iterable[Found]) -> str:
        pieces, done = [], 0
        for found in finds:
            name = found.kind.upper() + self._tag(found)
            self._originals.setdefault(name.lower(), text[found.start : found.end])
            pieces += [text[done : found.start], f"[{name}]"]
            done = found.end
        return "".join(pieces) + text[done:]

    def restore(self, text: str) -> str:
        """Only what this redactor has replaced. A model may drop the brackets, or change the case."""
        return _PLACEHOLDER.sub(lambda found: self._originals.get(found[2].lower(), found[0]), text)

    def restore_if_found_again(self, text: str) -> str:
        """For text that will be shown again: a number that has lost its label would then stay bare."""
        if (restored := self.restore(text)) == text:
            return text
        hidden = Redactor(self.kinds, None).redact(restored)
        return text if any(original in hidden for original in self._originals.values()) else restored

    def hide_known(self, text: str) -> str:
        """Replaces what this redactor has replaced before, though here it has no label."""
        for name, original in self._originals.items():
            kind, mark, tag = name.partition("_")
            text = text.replace(original, f"[{kind.upper()}{mark}{tag}]")
        return text

    def _tag(self, found: Found) -> str:
        if self._secret is None:
            return ""
        digest = hmac.digest(self._secret.encode(), found.value.encode(errors="replace"), "sha256")
        return "_" + "".join(_TAG_LETTERS[byte % 16] for byte in digest[:8])
