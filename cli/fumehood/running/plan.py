"""Turns a request and the lab's configuration into the agent's plan."""

import secrets
from datetime import UTC, datetime
from typing import Literal

from fumehood.cleaning import never_input
from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood.config.pipeline import load_pipeline, pipeline_path
from fumehood.running.assignments import Assigner, parser_recipe
from fumehood.running.request import Folders, Request
from fumehood.settings import Settings
from fumehood_core.parser_version import ocr_installed
from fumehood_core.plan import Plan


def make_plan(settings: Settings, request: Request, folders: Folders, *, text_only: bool = False) -> Plan:
    lab = settings.lab
    pipeline = load_pipeline(pipeline_path(lab, request.pipeline), request.extract)
    parsers = parser_recipe(pipeline.limits)
    assigner = Assigner(
        settings, load_models(settings), load_keys(settings), parsers, request.model, request.key
    )
    specialists = {} if text_only else pipeline.specialists
    assignments = {name: assigner.assign(name, each) for name, each in specialists.items()}
    assigner.require_unpacking(pipeline)
    ours = (folders.output, *never_input(lab))
    return Plan(
        run_id=f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}",
        input=str(folders.input),
        output=str(folders.output),
        input_label=str(folders.input),
        not_input=sorted({found for path in ours if (found := folders.id_of(path))}),
        tenant=lab.tenant,
        assignments=assignments,
        key=assigner.key_of().secret,
        parser_recipe=parsers,
        ocr=ocr_installed(),
        exclude=pipeline.exclude,
        unpack=pipeline.unpack,
        limits=pipeline.limits,
        items=[folders.item_id(typed) for typed in request.items],
        limit=request.limit,
        budget_usd=request.budget,
        concurrency=request.concurrency,
        keep_text=request.keep_text,
        text_only=text_only,
        dry_run=request.dry_run,
        refresh=request.refresh,
        trace=trace_mode(settings),
        trace_prompts=settings.is_on("TRACE_PROMPTS"),
        role="coordinator" if request.distributed and not request.dry_run else "alone",
        settled_at=request.settled.at if request.settled else None,
        arriving=request.settled.but if request.settled else frozenset(),
    )


def trace_mode(settings: Settings) -> Literal["off", "local", "langfuse"]:
    if not settings.mode_includes("full"):
        return "off"
    return "langfuse" if settings.get("LANGFUSE_BASE_URL") else "local"
