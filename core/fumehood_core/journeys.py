"""Retraces an item's way through the specialists, to know its fields as the agent does."""

from typing import Any

from fumehood_core.corrections import corrected, doubted, uncorrected
from fumehood_core.fields import FieldSpec
from fumehood_core.plugins.versions import without_plugins
from fumehood_core.records import Correction, Doubt, Record, RunSummary
from fumehood_core.rows import result_fields


class Journeys:
    def __init__(self, summary: RunSummary) -> None:
        self._specialists = summary.specialists
        self._first = {kind: name for name, each in summary.specialists.items() for kind in each.kinds}

    def taken(self, record: Record) -> list[str]:
        """The specialists that made this record. Empty if the last run's pipeline did not."""
        last = self._specialists.get(record.specialist or "")
        if not (last and last.recipe == without_plugins(record.recipe or "") and record.kind in self._first):
            return []
        values = (record.result or {}) | (record.correction.values if record.correction else {})
        ways, seen = [[self._first[record.kind]]], set()
        while ways:
            way = ways.pop()
            if (name := way[-1]) == record.specialist:
                return way
            if name in self._specialists and name not in seen:
                seen.add(name)
                here = self._specialists[name]
                # Last, and so tried first: where the values lead. A correction may have changed them since.
                options = [
                    *(here.route.to.values() if here.route else ()),
                    here.then,
                    self._next(name, values),
                ]
                ways += [[*way, option] for option in options if option]
        return []

    def fields(self, way: list[str]) -> dict[str, FieldSpec]:
        readers = [self._specialists[name] for name in way if self._specialists[name].fields]
        return {
            name: spec for each in readers for name, spec in result_fields(each.fields, each.many).items()
        }

    def standing(self, record: Record, values: dict[str, Any]) -> tuple[list[str], bool]:
        """The part of its way that these values still lead along, and whether they then turn off it."""
        way = self.taken(record)
        steps = list(zip(way, [*way[1:], None], strict=False))
        if uncorrected(record).status == "error":  # an error ends the way, wherever it led
            steps = steps[:-1]
        for number, (name, following) in enumerate(steps, 1):
            if self._next(name, values) != following and self._owns_its_route(name, way[number:]):
                return way[:number], True
        return way, False

    def reconciled(self, record: Record, correction: Correction | None) -> Record:
        """With the correction that Postgres holds, whatever the record claims."""
        if not (correction or record.correction or record.uncorrected):
            return record
        if not (taken := self.taken(record)) and record.correction == correction:
            return record  # `--limit` carried it over from another pipeline
        plain = uncorrected(record)
        if not (correction and taken):
            return plain
        way, turns_off = self.standing(record, (plain.result or {}) | correction.values)
        record = corrected(plain, correction, self.fields(taken))
        if not turns_off:
            return record
        message = f"After the review, {way[-1]} sends this item another way. Run again to have it read there."
        return doubted(record, Doubt(field=None, code="rerouted", message=message))

    def _next(self, name: str, values: dict[str, Any]) -> str | None:
        here = self._specialists[name]
        return (here.route and here.route.chosen_by(values)) or here.then

    def _owns_its_route(self, name: str, later: list[str]) -> bool:
        """A later reader's field of the same name hides the choice that was routed by."""
        route = self._specialists[name].route
        return not route or route.field not in self.fields(later)
