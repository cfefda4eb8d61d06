"""Posts scores to Langfuse, on each item's trace. They name fields, and hold no value from a file."""

import base64
import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

from fumehood.settings import Settings
from fumehood_core.evaluation import Verdict

_BATCH = 500
_PATIENCE_SECONDS = 2


def post_scores(settings: Settings, verdict: Verdict, run_started: datetime) -> str | None:
    """Returns what to tell the user. A failure never changes the verdict."""
    base_url = settings.get("LANGFUSE_BASE_URL")
    if not base_url or not settings.mode_includes("full"):
        return None
    scores = list(_scores(verdict, run_started))
    login = f"{settings.get('LANGFUSE_PUBLIC_KEY')}:{settings.get('LANGFUSE_SECRET_KEY')}"
    delivered, reason = 0, "it rejected them"
    try:
        for start in range(0, len(scores), _BATCH):
            delivered += _post(base_url, login, scores[start : start + _BATCH])
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        reason = str(error)
    if delivered < len(scores):
        return f"{len(scores) - delivered:,} scores were not delivered to Langfuse: {reason}."
    return f"Posted {delivered:,} scores to Langfuse." if scores else None


def _scores(verdict: Verdict, run_started: datetime) -> Iterator[dict[str, Any]]:
    for item in verdict.items:
        if not item.trace_id:
            continue
        values: dict[str, tuple[str, float]] = {"passed": ("BOOLEAN", int(item.passed))}
        if item.fields:
            values["accuracy"] = ("NUMERIC", sum(check.passed for check in item.fields) / len(item.fields))
        wrong = ", ".join(check.name for check in item.failed_checks())
        for name, (data_type, value) in values.items():
            yield {
                # With the same ID and timestamp, grading a run again replaces its scores.
                "id": hashlib.sha256(f"{verdict.run_id}\0{item.id}\0{name}".encode()).hexdigest()[:32],
                "timestamp": run_started.astimezone().isoformat(),
                "traceId": item.trace_id,
                "name": name,
                "dataType": data_type,
                "value": value,
                "comment": f"Wrong: {wrong}"[:500] if wrong else None,
            }


def _post(base_url: str, login: str, scores: list[dict[str, Any]]) -> int:
    url = f"{base_url.rstrip('/')}/api/public/scores"
    request = Request(url, json.dumps(scores).encode(), {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
    with urlopen(request, timeout=_PATIENCE_SECONDS) as reply:
        if reply.url != url:  # the redirect was followed with a GET, so the scores went nowhere
            raise ValueError(f"LANGFUSE_BASE_URL redirects to {reply.url}")
        return int(json.load(reply)["accepted"]) if reply.status == 207 else len(scores)
