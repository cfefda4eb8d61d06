"""Checks a lab's configuration: each file alone, and then each against the others."""

from collections.abc import Iterator
from pathlib import Path

from fumehood.config.assistants import ASSISTANTS_FILE, load_roster
from fumehood.config.faults import Faults
from fumehood.config.keys import KEYS_FILE, Keys, load_keys
from fumehood.config.models import MODELS_FILE, Models, load_models
from fumehood.config.pipeline import load_pipeline
from fumehood.config.policies import load_policies
from fumehood.running.assignments import DEFAULT_KEY, Assigner
from fumehood.settings import Settings
from fumehood_core.assistant.policies import BUILT_IN_ROLES, POLICIES_FILE
from fumehood_core.errors import SetupError
from fumehood_core.outside import is_outside, server_of
from fumehood_core.plugins.catalogue import sandbox_tools


def validate_lab(settings: Settings, pipeline_file: Path) -> list[str]:
    """Returns a line about each file, or raises every fault that it found."""
    faults, keys_file = Faults(), settings.lab.file(KEYS_FILE)
    with faults.noted():
        chosen = f"MODE={settings.mode} RUNTIME={settings.runtime} GATEWAY_PORT={settings.gateway_port}"
    with faults.noted():
        pipeline = load_pipeline(pipeline_file)
    with faults.noted():
        models = load_models(settings)
    with faults.noted():
        keys = load_keys(settings)
    faults.raise_any()

    _check_keys(keys, models, keys_file, faults)
    assigner = Assigner(settings, models, keys, parser_recipe="")
    for name, specialist in pipeline.specialists.items():
        with faults.noted(pipeline_file, ("specialists", name, "model" if specialist.model else "key")):
            assigner.model_of(specialist)
            assigner.require_tools(name, specialist)
    with faults.noted(keys_file, ("keys", DEFAULT_KEY, "tools")):
        assigner.require_unpacking(pipeline)
    assistants_side = list(_check_assistants(settings, faults))
    faults.raise_any()
    return [
        f"ok  settings: {chosen}",
        f"ok  {pipeline_file}: {', '.join(pipeline.specialists)}",
        f"ok  {settings.lab.file(MODELS_FILE)}: {', '.join(_model_names(models))}",
        f"ok  {keys_file}: {', '.join(keys.by_name)}",
        *assistants_side,
    ]


def _check_assistants(settings: Settings, faults: Faults) -> Iterator[str]:
    with faults.noted():
        roles = dict.fromkeys([*BUILT_IN_ROLES, *load_policies(settings).roles])
        yield f"ok  {settings.lab.file(POLICIES_FILE)}: {', '.join(roles)}"
    # A lab that only runs a pipeline needs no key for the built-in assistant.
    if (path := settings.lab.root / ASSISTANTS_FILE).exists():
        with faults.noted():
            yield f"ok  {path}: {', '.join(load_roster(settings).assistants)}"


def _check_keys(keys: Keys, models: Models, path: Path, faults: Faults) -> None:
    for name, key in keys.by_name.items():
        for field, known in (("models", _model_names(models)), ("tools", sandbox_tools())):
            for index, named in enumerate(getattr(key.entry, field) or ()):
                with faults.noted(path, ("keys", name, field, index)):
                    if field == "tools" and is_outside(named):
                        if (server := server_of(named)) not in models.mcp_servers:
                            raise SetupError(
                                f"there is no server {server!r} under mcp_servers in {MODELS_FILE}."
                            )
                    elif named not in known:
                        raise SetupError(f"{named!r} is not one of the {field}. Use: {', '.join(known)}.")


def _model_names(models: Models) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.model_name for entry in models.file.model_list))
