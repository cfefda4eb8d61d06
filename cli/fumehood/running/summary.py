"""The lines that close a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from fumehood.wording import count, table, tokens, usd
from fumehood_core.records import RunSummary, Source, Status


def summary_lines(summary: RunSummary, output: Path, langfuse_url: str | None) -> list[str]:
    usage = summary.usage
    rows = {
        "Items": _counts(summary.statuses, get_args(Status), before=f"{summary.total:,}"),
        "Source": _counts(summary.sources, get_args(Source)),
        "Excluded": summary.excluded and f"{summary.excluded:,}, by the pipeline's `exclude` list",
        "Remaining": summary.remaining and f"{summary.remaining:,} new, left by --limit for a later run",
        "Model": f"{count(usage.model_calls, 'call')}, {tokens(usage.input_tokens, usage.output_tokens)}",
        "Cost": usd(usage.cost_usd)
        + (f" (memory saved {usd(summary.saved_usd)})" if summary.saved_usd else ""),
        "Time": f"{summary.seconds:.1f} s" + ("" if summary.complete else ", stopped before the end"),
        "Trace": summary.spans_delivered and f"{(langfuse_url or '').rstrip('/')}/trace/{summary.trace_id}",
        "Tracing": summary.spans_undelivered and f"{count(summary.spans_undelivered, 'span')} not delivered",
        "Output": f"{output} (the table is results.csv)",
        "Next": summary.statuses.get("review") and "`fumehood review` shows the items that need a look",
    }
    return table(rows)


def _counts(counts: Mapping[Any, int], order: tuple[str, ...], before: str = "") -> str:
    spelt = ", ".join(f"{counts[name]:,} {name}" for name in order if counts.get(name))
    return ": ".join(filter(None, [before, spelt]))
