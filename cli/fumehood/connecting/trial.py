"""Tries a model by the path that a run would take, before anything is saved."""

from collections.abc import Mapping

import openai

from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood.gateway_client import open_client, reason_for
from fumehood.runtimes import open_runtime
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.errors import SetupError

TRIAL_SECONDS = 180  # a local server may have to load the model first
ADVICE = {
    "provider_auth": "Check that the key is whole, is for this provider, and has not been revoked.",
    "model_not_found": "Check the model's name, and the base URL, which usually ends in /v1. "
    "Ollama needs `ollama pull NAME` first.",
    "provider_unreachable": "Check that the server is running, and the base URL's host and port.",
    "rate_limited": "The account is over its rate limit or out of credit. Check its billing, or wait.",
}


class _Unsaved(Settings):
    """Here an empty value hides the saved one, as it will once it is saved."""

    def __init__(self, settings: Settings, values: Mapping[str, str]) -> None:
        vars(self).update(vars(settings))
        self._values = values

    def get(self, name: str) -> str | None:
        return self._values[name] or None if name in self._values else super().get(name)


def try_model(settings: Settings, values: Mapping[str, str]) -> str:
    """Returns what the call cost, in USD."""
    trial = _Unsaved(settings, values)
    key = load_keys(trial)["pipeline"]
    model = key.resolve(values["AGENT_MODEL"])
    load_models(trial).require(model)
    try:
        with (
            open_runtime(trial).services() as services,
            open_client(services.gateway_address, key.secret) as client,
        ):
            response = client.chat.completions.with_raw_response.create(
                model=model,
                messages=[{"role": "user", "content": "Say OK."}],
                max_tokens=256,
                timeout=TRIAL_SECONDS,
            )
            return response.headers[wiring.COST_HEADER]
    except openai.APIError as error:
        _restore_gateway(settings)
        lines = [
            "The trial call failed, and nothing was saved.",
            reason_for(error),
            ADVICE.get(error.type or ""),
        ]
        raise SetupError("\n".join(filter(None, lines))) from error


def _restore_gateway(settings: Settings) -> None:
    """A lab that is up would otherwise go on serving the settings that failed."""
    runtime = open_runtime(settings)
    if runtime.states():
        with runtime.services() as services:
            _ = services.gateway_address
