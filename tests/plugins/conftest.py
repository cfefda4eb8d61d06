"""Plugins are installed in throwaway environments, never in the one that runs the tests."""

import sys

import pytest

from fumehood_agent.classify import refining
from fumehood_assistant.tools import registry
from fumehood_core.plugins import catalogue, entries, reading, versions
from support import lab
from support.plugins import Environment


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """From now on, a lab's commands run in it."""
    made = Environment.make(tmp_path / "venv")
    monkeypatch.setattr(lab, "FUMEHOOD", [str(made.python), "-m", "fumehood"])
    return made


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as an installer would, where this process alone finds it."""
    site, loaded = tmp_path / "site-packages", set(sys.modules)
    site.mkdir()

    def forget():
        for module in (catalogue, entries, reading, refining, registry, versions):
            for cached in vars(module).values():
                getattr(cached, "cache_clear", bool)()

    def install(name, files, *, version="1.0", requires=(), tag="py3-none-any", **groups):
        metadata = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
        files = files | {
            f"{metadata}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{metadata}/WHEEL": f"Tag: {tag}\n",
            f"{metadata}/entry_points.txt": "".join(
                f"[fumehood.{key}]\n{line}\n" for key, line in groups.items()
            ),
        }
        for path, text in (files | {f"{metadata}/RECORD": "".join(f"{path},,\n" for path in files)}).items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(text)
        monkeypatch.syspath_prepend(site)
        forget()

    yield install
    forget()
    for name in set(sys.modules) - loaded:
        if str(site) in str(vars(sys.modules[name]).get("__file__")):
            del sys.modules[name]
