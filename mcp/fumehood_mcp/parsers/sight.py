"""What counts as too small or too faint to see, in every format."""

from contextlib import suppress

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
SMALLEST_POINTS = 3
"""Legal fine print is 4 points or more."""
LEAST_CONTRAST = 16
"""Of 255, in the channel that differs most."""

TINY = "tiny text"
OFF_PAGE = "off the page"
MARKED = "marked as hidden"
TRANSPARENT = "invisible text"
BLENDS_IN = "same colour as its background"


def from_hex(digits: str | None) -> Colour | None:
    with suppress(ValueError):
        red, green, blue = bytes.fromhex((digits or "").removeprefix("#"))
        return red, green, blue
    return None


def blends_in(ink: Colour | None, paper: Colour | None) -> bool:
    """Where either colour is unknown, the text counts as seen."""
    if ink is None or paper is None:
        return False
    return all(abs(one - other) < LEAST_CONTRAST for one, other in zip(ink, paper, strict=True))
