"""Each function writes one starting point, and returns what to tell the user."""

import os
import shlex
import sys
from pathlib import Path
from string import Template

from fumehood.config.assistants import ASSISTANTS_FILE
from fumehood.lab import PIPELINE, Lab, templates
from fumehood.starters.inserting import add_assistant
from fumehood_core.assistant.roster import LOAD_SKILL, REPLAN, TRANSFER
from fumehood_core.errors import SetupError
from fumehood_core.plugins import assistant_tool_names, entries
from fumehood_core.plugins.catalogue import sandbox_tools


def new_specialist(lab: Lab, name: str) -> list[str]:
    """In a pipeline of its own, since the lab's has given every kind to a specialist already."""
    path = lab.workplace / ("" if lab.is_implicit else Path(PIPELINE).parent) / f"{name}.yaml"
    _create({path: _text("specialist.yaml", name=name)})
    folder = " FOLDER" if lab.is_implicit else ""
    return [f"Wrote {_typed(path)}. Try it:", f"  fumehood run{folder} --pipeline {_typed(path)}"]


def new_assistant(lab: Lab, name: str) -> list[str]:
    if lab.is_implicit:
        raise SetupError("An assistant belongs to a lab. Make one with `fumehood init DIR`, and go there.")
    path = lab.root / ASSISTANTS_FILE
    if not os.path.lexists(path):
        _create({path: lab.file(ASSISTANTS_FILE).read_text("utf-8")})
    add_assistant(path, name, _text("assistant.yaml", name=name))
    return [f"Added {name} to {_typed(path)}. Try it:", f"  fumehood chat --assistant {name} Hello"]


def new_tool(lab: Lab, name: str, *, sandbox: bool) -> list[str]:
    taken = sandbox_tools() if sandbox else [*assistant_tool_names(), LOAD_SKILL, REPLAN]
    if name in taken or name.startswith(TRANSFER):
        raise SetupError(f"There is a tool named {name} already. Choose another name.")
    folder, module = lab.workplace / "plugins" / name, f"{name}_tool"
    if sandbox:
        group, code, trial = entries.SANDBOX_TOOLS, "sandbox_tool.py.txt", folder / "pipeline.yaml"
        use = f"run{' FOLDER' if lab.is_implicit else ''} --pipeline {_typed(trial)}"
    else:
        group, code, trial = entries.ASSISTANT_TOOLS, "assistant_tool.py.txt", folder / "assistants.yaml"
        use = f"chat --assistants {_typed(trial)} 'Count these words'"
    texts = {
        folder / "pyproject.toml": "pyproject.toml.txt",
        folder / f"{module}.py": code,
        trial: trial.name,
    }
    _create({path: _text(text, name=name, module=module, group=group) for path, text in texts.items()})
    return [f"Wrote {_typed(folder)}. Install it and try it:", f"  {_installer(folder)}", f"  fumehood {use}"]


def _installer(folder: Path) -> str:
    """A checkout's .venv has no pip, and its uv may not be on the PATH."""
    if Path(sys.prefix) == templates() / ".venv":
        elsewhere = [] if templates() == Path.cwd() else ["-C", str(templates())]
        return shlex.join(["make", *elsewhere, "plugin", f"PLUGIN={folder}"])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, "--editable", str(folder)])


def _text(template: str, **values: str) -> str:
    return Template((Path(__file__).parent / "texts" / template).read_text("utf-8")).substitute(values)


def _create(files: dict[Path, str]) -> None:
    for path in filter(os.path.lexists, files):
        raise SetupError(f"{path} is there already. Choose another name, or move it away.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)


def _typed(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
