"""What `clean` deletes. Outside a lab, `output` and `report` may be anyone's: each must bear our marks."""

import shutil
from contextlib import suppress
from pathlib import Path

from fumehood.lab import Lab

# The marks, then the rest.
_OUTPUT = (
    ("run.json", "results.jsonl"),
    ("results.csv", "results.xlsx", "items", "text", "thumbnails", "runs"),
)
_REPORT = ("evaluation.json",), ("index.html",)


def made_by_fumehood(lab: Lab) -> list[Path]:
    paths = [lab.state]
    for folder, (marks, others) in ((lab.output, _OUTPUT), (lab.report, _REPORT)):
        if not lab.is_implicit:
            paths.append(folder)
        elif all((folder / mark).exists() for mark in marks):
            paths += [folder / name for name in (*marks, *others)]
    return [path for path in paths if path.exists() or path.is_symlink()]


def runtimes_used(lab: Lab) -> list[str]:
    traces = {"local": "supervisor.lock", "compose": "compose"}
    return [runtime for runtime, trace in traces.items() if (lab.state / trace).exists()]


def delete(path: Path) -> None:
    """Of a link, only the link."""
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
