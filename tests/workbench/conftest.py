"""A lab that is never started."""

import pytest

from fumehood.assisting.session import open_host
from fumehood.assisting.workbench import handlers
from fumehood.lab import Lab
from fumehood.settings import Settings
from support.workbench import Tools


@pytest.fixture
def tools(tmp_path):
    lab = Lab(tmp_path / "lab", tmp_path / "lab")
    lab.input.mkdir(parents=True)
    with open_host(Settings(lab, {})) as host:
        yield Tools(host)


@pytest.fixture
def limit(monkeypatch):
    return lambda **limits: monkeypatch.setattr(handlers, "LIMITS", handlers.LIMITS._replace(**limits))
