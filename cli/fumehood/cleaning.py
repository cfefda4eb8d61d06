"""What fumehood made. Outside a lab, a folder of the usual name may be anyone's: each must bear our marks."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fumehood.lab import Lab
from fumehood_core.errors import SetupError

_OUTPUT_MARKS = ("run.json", "results.jsonl")
_OUTPUT = (*_OUTPUT_MARKS, "results.csv", "results.xlsx", "items", "text", "thumbnails", "runs", "files")
_PAGE_MARK = b"<title>fumehood report</title>"


def made_by_fumehood(lab: Lab) -> list[Path]:
    paths = [lab.state, *our_reports(lab)]
    if not lab.is_implicit:
        paths.append(lab.output)
    elif _is_an_output(lab.output):
        paths += [lab.output / name for name in _OUTPUT]
    return [path for path in paths if path.exists() or path.is_symlink()]


def never_input(lab: Lab) -> list[Path]:
    """What is left out of an input folder that holds the lab."""
    views = {lab, replace(lab, tenant=Lab.tenant)}
    own = [path for view in views for path in (view.expectations, *made_by_fumehood(view))]
    return [lab.state, lab.env_file, *own, *tenant_folders(lab)]


def tenant_folders(lab: Lab) -> list[Path]:
    return [each.home for each in named_tenants(lab)] if lab.is_implicit else [lab.tenants]


def named_tenants(lab: Lab) -> list[Lab]:
    views = (replace(lab, tenant=folder.name) for folder in sorted(lab.tenants.glob("*/")))
    ours = (
        view for view in views if not lab.is_implicit or view.input.is_dir() or _is_an_output(view.output)
    )
    return [view for view in ours if view.tenant != Lab.tenant]


def refuse_one_tenant(lab: Lab, command: str) -> None:
    if lab.tenant != Lab.tenant:
        raise SetupError(
            f"`fumehood {command}` acts on every tenant, not on {lab.tenant} alone. "
            "If you mean that, leave out --tenant and FUMEHOOD_TENANT."
        )


def our_reports(lab: Lab) -> list[Path]:
    if not lab.is_implicit:
        return [lab.report]
    names = ["evaluation.json", "junit.xml"] if (lab.report / "evaluation.json").exists() else []
    if is_our_page(lab.report / "index.html"):
        names.append("index.html")
    ours = [lab.report / name for name in (*names, "injection.json", "injection-assistants.json")]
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
