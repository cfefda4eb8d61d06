"""What fumehood made. Outside a lab, `output` and `report` may be anyone's: each must bear our marks."""

import shutil
from contextlib import suppress
from pathlib import Path

from fumehood.lab import Lab

_OUTPUT_MARKS = ("run.json", "results.jsonl")
_OUTPUT = (*_OUTPUT_MARKS, "results.csv", "results.xlsx", "items", "text", "thumbnails", "runs")
_PAGE_MARK = b"<title>fumehood report</title>"


def made_by_fumehood(lab: Lab) -> list[Path]:
    paths = [lab.state, *our_reports(lab)]
    if not lab.is_implicit:
        paths.append(lab.output)
    elif _is_an_output(lab.output):
        paths += [lab.output / name for name in _OUTPUT]
    return [path for path in paths if path.exists() or path.is_symlink()]


def our_reports(lab: Lab) -> list[Path]:
    if not lab.is_implicit:
        return [lab.report]
    names = ["evaluation.json", "junit.xml"] if (lab.report / "evaluation.json").exists() else []
    if is_our_page(lab.report / "index.html"):
        names.append("index.html")
    ours = [lab.report / name for name in (*names, "injection.json")]
    # Compose can cover a folder, but not a file.
    return [lab.report] if set(lab.report.glob("*")) <= set(ours) and lab.report.is_dir() else ours


def is_anothers(output: Path) -> bool:
    """A first run that was killed has left no marks, but no other names either."""
    names = (path.name for path in output.glob("[!.]*"))
    return not _is_an_output(output) and any(name not in _OUTPUT for name in names)


def is_our_page(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return _PAGE_MARK in file.read(4096)


def _is_an_output(folder: Path) -> bool:
    return all((folder / mark).exists() for mark in _OUTPUT_MARKS)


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
