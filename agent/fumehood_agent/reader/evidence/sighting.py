"""What a search gives back, and how a text that reads two ways is settled."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Sighting(NamedTuple):
    start: int
    end: int
    doubt: tuple[str, str] | None = None
    """A code and a reason, where the text may mean something else."""


def best(sightings: Iterable[Sighting]) -> Sighting | None:
    """The first that leaves no doubt; failing that, the first."""
    first = None
    for sighting in sightings:
        if not sighting.doubt:
            return sighting
        first = first or sighting
    return first


def settle(
    readings: Mapping[str, object],
    value: object,
    by_document: Iterable[str],
    by_field: str | None,
    setting: str,
) -> tuple[str, str] | None:
    """The doubt about a value, given what its text means under each convention that could apply."""
    if len(set(readings.values())) == 1:
        return None
    conventions = [name for name in by_document if name in readings] or list(readings)
    if by_field in conventions:
        conventions = [by_field]
    elif by_field in readings:
        return (
            "ambiguous",
            f"reads two ways, and the rest of the document contradicts the field's `{setting}`",
        )
    meanings = list(dict.fromkeys(readings[name] for name in conventions))
    if meanings == [value]:
        return None
    if len(meanings) == 1:
        return "misread", f"reads as {meanings[0]} here"
    how = f"the field's `{setting}`" + (
        " (in --extract, `:dmy` or `:mdy`)" if setting == "date_order" else ""
    )
    return "ambiguous", f"could be {' or '.join(map(str, meanings))}; {how} would settle it"
