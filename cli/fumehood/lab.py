"""A lab: a folder of configuration, input, output and state."""

import os
from dataclasses import dataclass
from pathlib import Path

PIPELINE = "agent/pipeline.yaml"
MARKERS = (PIPELINE, "gateway/agents.yaml")

LAB_FILES = (
    *MARKERS,
    "agent/pipeline.schema.json",
    "gateway/config.yaml",
    "assistant/assistants.yaml",
    "assistant/assistants.schema.json",
    "assistant/policies.yaml",
    "eval/expectations.json",
    "input/items",
    "compose.yaml",
    ".env.example",
)
"""What `init` copies. The wheel carries these and the next."""
IMAGE_FILES = ("Dockerfile", ".dockerignore", "requirements.lock", "requirements-ocr.lock")

UPLOADS = "uploads"
"""The API's folder in an input."""


def templates() -> Path:
    """The built-in lab: packed beside this module in a wheel, and otherwise the checkout itself."""
    packed = Path(__file__).parent / "templates"
    return packed if packed.is_dir() else Path(__file__).parents[2]


@dataclass(frozen=True)
class Lab:
    root: Path
    """Holds the configuration, `.env` and the state."""
    workplace: Path
    """Holds input, output and report. Outside a lab this is the current folder."""
    tenant: str = "default"

    @property
    def home(self) -> Path:
        """Where this tenant's input, output and report are."""
        return self.workplace if self.tenant == Lab.tenant else self.tenants / self.tenant

    @property
    def tenants(self) -> Path:
        return self.workplace / "tenants"

    @property
    def is_implicit(self) -> bool:
        """True outside a lab, where `root` is the user's state folder."""
        return self.root != self.workplace

    @property
    def state(self) -> Path:
        return self.root / ".fumehood"

    @property
    def env_file(self) -> Path:
        return self.root / ".env"

    @property
    def input(self) -> Path:
        return self.home / "input" / "items"

    @property
    def output(self) -> Path:
        return self.home / "output"

    @property
    def report(self) -> Path:
        return self.home / "report"

    @property
    def expectations(self) -> Path:
        return self.home / "eval" / "expectations.json"

    def file(self, relative: str) -> Path:
        """The lab's own copy, to read; or the built-in one, where it has none."""
        own = self.root / relative
        return own if own.exists() else templates() / relative

    def state_folder(self, *parts: str) -> Path:
        """Makes the folder if need be. Only its owner can enter the state."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.state.joinpath(*parts)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def find_lab(named: Path | str | None = None) -> Lab:
    """The lab that is named, or the current folder if it is one, or else the user's state folder.

    Parents are not searched: a lab's configuration is trusted, and a folder further up may be anyone's.
    """
    if named:
        return Lab(Path(named).resolve(), Path(named).resolve())
    here = Path.cwd()
    if any((here / marker).is_file() for marker in MARKERS):
        return Lab(here, here)
    state_home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return Lab(state_home.resolve() / "fumehood", here)
