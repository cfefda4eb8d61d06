"""Collects the text that a person would not see, so that it is reported and kept from the model."""

import re

from fumehood_core.parsed import Extracted, HiddenText, Page

MOST_REPORTS = 100
SAMPLE_CHARACTERS = 200
TAG_BASE = 0xE0000

# The flags of England, Scotland and Wales are the only honest use of tags. Single variation selectors
# and joiners shape emoji and scripts, but a run of them can only be carrying data.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(TAG_BASE + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_INVISIBLE = re.compile(
    f"{_FLAGS}|(?P<tags>[\U000e0000-\U000e007f]+)"
    "|(?P<run>[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}|[\u200b-\u200d\u2060-\u2064\ufeff]{8,})"
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """JSON cannot hold half a surrogate pair, nor Postgres a NUL."""
    if text.isascii():
        return text.replace("\x00", "")
    return _UNSTORABLE.sub(lambda found: "" if found[0] == "\x00" else "\ufffd", text)


class Hidden:
    def __init__(self) -> None:
        self.page: int | None = None
        """The page being read."""
        self._found: dict[tuple[str, int | None], tuple[int, str]] = {}

    def add(self, reason: str, text: str) -> None:
        if not (text := " ".join(text.split())):
            return
        place = (reason, self.page)
        if place not in self._found and len(self._found) >= MOST_REPORTS - 1:
            place = ("more hidden text", None)
        characters, sample = self._found.get(place, (0, ""))
        self._found[place] = (
            characters + len(text),
            f"{sample} {text[:SAMPLE_CHARACTERS]}".strip()[:SAMPLE_CHARACTERS],
        )

    def finish(self, pages: list[Page], thumbnail: bytes | None = None) -> Extracted:
        """The last step for every format."""
        cleaned = [self._clean(page) for page in pages]
        reports = [
            HiddenText(reason=reason, page=page, characters=characters, sample=storable(sample))
            for (reason, page), (characters, sample) in self._found.items()
        ]
        return Extracted(pages=cleaned, hidden=reports, thumbnail=thumbnail)

    def _clean(self, page: Page) -> Page:
        self.page = page.number
        text = storable(page.text).replace("\r\n", "\n").replace("\r", "\n")
        if not text.isascii():
            text = _INVISIBLE.sub(self._take_out, text)
        return page if text == page.text else page.model_copy(update={"text": text})

    def _take_out(self, found: re.Match[str]) -> str:
        if found["tags"]:
            spelt = "".join(chr(ord(tag) - TAG_BASE) for tag in found[0])
            self.add("Unicode tag characters", "".join(filter(str.isprintable, spelt)))
        elif found["run"]:
            self.add("invisible characters", "?" * len(found[0]))
        else:
            return found[0]
        return ""
