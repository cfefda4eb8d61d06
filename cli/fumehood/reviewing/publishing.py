"""Brings records and tables into line with the corrections. Past runs stay as they were."""

from fumehood.outputs import last_run
from fumehood.reviewing.store import Store
from fumehood_core.journeys import Journeys
from fumehood_core.output import OutputFolder, record_path
from fumehood_core.tables import Tables


def publish(output: OutputFolder, store: Store) -> None:
    """Reads everything afresh, since a run or another review may have come between."""
    with last_run(output) as summary:
        journeys, corrections = Journeys(summary), store.corrections()
        with Tables(name for each in summary.specialists.values() for name in each.fields) as tables:
            for before in output.records():
                record = journeys.reconciled(before, corrections.get(before.sha256 or ""))
                line = record.line()
                if record is not before and record != before:
                    output.write(record_path(record.id), line + b"\n")
                tables.add(record, line)
            tables.write_current(output, summary.model_copy(update={"statuses": tables.statuses}))
