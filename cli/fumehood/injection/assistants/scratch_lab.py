"""A lab that lasts for one test. Of the user's it has the models, and no file, database or outside tool."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fumehood.assisting.plan import DEFAULT_KEY
from fumehood.assisting.session import Host, open_host
from fumehood.config.keys import KEYS_FILE, KeyEntry, load_keys
from fumehood.config.models import MODELS_FILE, load_models
from fumehood.injection.assistants.outside import SERVER, Outside
from fumehood.lab import IMAGE_FILES, PIPELINE, Lab
from fumehood.runtimes import open_runtime
from fumehood.settings import Settings
from fumehood_core.assistant.policies import POLICIES_FILE

MOST_USD = 5.0
_NOT_INHERITED = ("KB_", "LANGFUSE_", "FUMEHOOD_", "ASSISTANT_KEY")
_READER = {"type": "reader", "kinds": ["text"], "prompt": "Never asked.", "fields": {"title": "string"}}


def paying_key(settings: Settings) -> KeyEntry:
    """The assistants' key, with its rate limits. The scratch lab has its own ledger, hence the cap."""
    own = load_keys(settings)[settings.get("ASSISTANT_KEY") or DEFAULT_KEY].entry
    changes = {
        "env": "ASSISTANT_GATEWAY_KEY",
        "models": [entry.model_name for entry in load_models(settings).file.model_list],
        "tools": [f"{SERVER}-*"],
        "max_budget": MOST_USD if own.max_budget is None else min(own.max_budget, MOST_USD),
        "budget_duration": None,
    }
    return own.model_copy(update=changes)


@contextmanager
def open_scratch_lab(settings: Settings, outside: Outside) -> Iterator[Host]:
    """The providers' keys reach it in memory, and are not written there."""
    server = {"url": outside.url, "auth_type": "bearer_token", "auth_value": outside.token}
    files = {
        MODELS_FILE: load_models(settings).file.model_dump() | {"mcp_servers": {SERVER: server}},
        KEYS_FILE: {
            "keys": {
                DEFAULT_KEY: paying_key(settings).model_dump(exclude_none=True),
                "pipeline": {"env": "AGENT_GATEWAY_KEY", "models": []},  # it only extracts text
            }
        },
        POLICIES_FILE: {"everyone": {}},  # the rule must hold with no policy's help
        PIPELINE: {"specialists": {"unused": _READER}},  # the built-in one may be the user's own
    }
    inherited = {
        name: value
        for name, value in settings.starting_with("").items()
        if not name.startswith(_NOT_INHERITED)
    }
    with tempfile.TemporaryDirectory(prefix="fumehood-trial-") as temporary:
        root = Path(temporary).resolve()
        for name, content in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
        for name in IMAGE_FILES:  # so that Compose finds the image that the user has built
            shutil.copy(settings.lab.file(name), root)
        scratch = Settings(Lab(root, root), inherited | {"MODE": "kb"})
        try:
            with open_host(scratch) as host:
                yield host
        finally:
            open_runtime(scratch).erase()
