"""Reads a git repository as data. It has no hooks or work tree here, and its configuration is not obeyed."""

import os
import subprocess
from pathlib import Path

from fumehood_core.ids import path_of
from fumehood_workbench.bench import Bench, Refusal
from fumehood_workbench.tools.programs import become

_FORMAT = {"extensions.objectformat": "sha256", "extensions.refstorage": "reftable"}
_STYLES = {
    "log": ("--format=%h %ad %an: %s", "--date=short"),
    "show": ("--format=medium", "--date=iso", "--stat", "--patch", "--no-walk"),
}


def git_history(
    bench: Bench, repository: str, action: str, revision: str, path: str | None, limit: int, hidden: list[str]
) -> None:
    """`hidden` are patterns for the files whose past is not to be shown."""
    folder = bench.copies / path_of(repository) / ".git"
    os.environ["GIT_CONFIG_NOSYSTEM"] = "1"
    try:
        _replace_configuration(folder / "config")
    except FileNotFoundError as error:
        raise Refusal("git is not installed. Install it, or use RUNTIME=compose.") from error
    (folder / "refs").mkdir(exist_ok=True)  # once they are packed it is empty, and so was not copied
    wanted = [f":(literal){path}"] if path else ["."]
    become(
        *("git", f"--git-dir={folder}", "log", "--no-ext-diff", "--no-textconv", *_STYLES[action]),
        *([f"--max-count={limit}"] if action == "log" else []),
        *([] if path else ["--full-history", "--sparse"]),
        *(f"{revision}^{{commit}}", "--", *wanted, *(f":(exclude){pattern}" for pattern in hidden)),
    )


def _replace_configuration(config: Path) -> None:
    """All that carries over is how its objects and references are stored."""
    listing = ["git", "config", "--no-includes", f"--file={config}", "--list"]
    theirs = subprocess.run(listing, capture_output=True, cwd="/").stdout.splitlines()
    extensions = [
        f"{key.removeprefix('extensions.')} = {value}"
        for key, value in _FORMAT.items()
        if f"{key}={value}".encode() in theirs
    ]
    core = ["repositoryformatversion = 1", "bare = true", "quotepath = false"]
    config.write_text("\n".join(["[core]", *core, "[extensions]", *extensions, ""]))
