"""Claims about the secrets in each zone's environment."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack

from fumehood.check.claims import Attempt, Claim, cannot
from fumehood.config.models import MODELS_FILE
from fumehood.env_file import read_env
from fumehood.settings import Settings
from fumehood_core.text_files import read_text

CANARY = "CANARY_API_KEY"
MASTER_KEY = "GATEWAY_MASTER_KEY"
_OWN = {"agent": "KB_AGENT_PASSWORD", "assistant": "KB_ASSISTANT_PASSWORD", "sandbox": "SANDBOX_TOKEN"}
_SECRET_NAME = re.compile(r"KEY|SECRET|TOKEN|PASSWORD|SALT|SEED|CREDENTIAL|^KB_URL$")
_SHORTEST = 12  # a placeholder such as `none` would be found anywhere


def lab_secrets(settings: Settings, cleanup: ExitStack) -> dict[str, str]:
    """Those in .env, those that the models name, and a canary in this process's own environment."""
    os.environ[CANARY] = secrets.token_hex(16)
    cleanup.callback(os.environ.pop, CANARY)
    names = {MASTER_KEY, *read_env(settings.lab.env_file), *_provider_variables(settings)}
    found = {name: settings.get(name) or "" for name in sorted(names) if _SECRET_NAME.search(name)}
    return {name: value for name, value in found.items() if len(value) >= _SHORTEST} | {
        CANARY: os.environ[CANARY]
    }


def claims(settings: Settings, known: dict[str, str], others: list[str]) -> Iterator[Claim]:
    def knowing(zone: str, names: set[str]) -> list[Attempt]:
        return [
            Attempt(zone, f"find {name}", ["know", len(secret), hashlib.sha256(secret).hexdigest()])
            for name in sorted(names - {_OWN.get(zone)})
            if (secret := os.fsencode(known[name]))
        ]

    providers = {CANARY, *_provider_variables(settings)} & known.keys()
    yield cannot("agent has no master key", knowing("agent", {MASTER_KEY}))
    yield cannot("agent has no provider key", knowing("agent", providers))
    yield cannot(
        "agent has no other zone's secret", knowing("agent", known.keys() - providers - {MASTER_KEY})
    )
    for zone in ("grader", *others):
        yield cannot(f"{zone} has no other zone's secret", knowing(zone, set(known)))


def _provider_variables(settings: Settings) -> list[str]:
    return re.findall(r"os\.environ/(\w+)", read_text(settings.lab.file(MODELS_FILE)))
