"""DocETL and CocoIndex, each in an environment of its own, with telemetry off. Their jobs are in jobs/."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import files
from bench.figures import Sample
from bench.meter import Command, Failed, Meter

REQUIREMENTS = {"DocETL": ["docetl==0.3.0"], "CocoIndex": ["cocoindex==1.0.26", "openai"]}
HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parent / ".tools" / "peers"

_LITELLM_DOWNLOADS = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)
_LITELLM_TOKENIZERS = "lib/python{}.{}/site-packages/litellm/litellm_core_utils/tokenizers".format(
    *sys.version_info
)
_OFFLINE = {
    **{f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_DOWNLOADS},
    "LITELLM_TELEMETRY_DISABLED": "true",
    "LITELLM_MODE": "PRODUCTION",  # or it loads the nearest .env
    "PYTHON_DOTENV_DISABLED": "1",
    "HF_HUB_OFFLINE": "1",
    "COCOINDEX_DISABLE_USAGE_TRACKING": "1",
}


@dataclass(frozen=True)
class Peers:
    state: Path
    meter: Meter

    def forget(self) -> None:
        shutil.rmtree(self.state, ignore_errors=True)

    def run(self, peer: str, folder: Path, count: int) -> Sample:
        home, python = self.state / peer, python_with(REQUIREMENTS[peer])
        home.mkdir(parents=True, exist_ok=True)
        (home / "rows.json").unlink(missing_ok=True)
        environment = _OFFLINE | {
            "HOME": str(home),  # DocETL's cache
            "COCOINDEX_DB": str(home / "state"),
            "OPENAI_BASE_URL": self.meter.model.url,
            "OPENAI_API_KEY": "none",
            "TIKTOKEN_CACHE_DIR": str(python.parents[1] / _LITELLM_TOKENIZERS),  # or DocETL downloads one
        }
        argv = [python, HERE / "jobs" / f"with_{peer.lower()}.py", folder]
        sample = self.meter.measure(Command(argv, home, environment, peer), count)
        written = [json.loads(path.read_text()) for path in home.glob("*.json")]
        rows = [row for each in written for row in (each if isinstance(each, list) else [each])]
        files.require_invoice_facts(peer, {row["filename"]: row for row in rows}, count)
        return sample


def python_with(requirements: Sequence[str]) -> Path:
    environment = ENVIRONMENTS / "-".join(requirements)
    python, installed = environment / "bin" / "python", environment / "installed"
    if not installed.exists():
        print(f"Installing into {environment}", file=sys.stderr)
        uv = os.environ.get("UV", "uv")
        install = ["pip", "install", "--python", str(python), "--compile-bytecode", *requirements]
        for step in (["venv", "--clear", "--python", sys.executable, str(environment)], install):
            if subprocess.run([uv, "--quiet", *step]).returncode:
                raise Failed(f"Could not install {requirements[0]}. For a peer, --no-peers does without.")
        installed.touch()
    return python
