import pytest

from support.chat import Toolbox


@pytest.fixture
def box(monkeypatch):
    toolbox = Toolbox()
    monkeypatch.setattr("fumehood_assistant.chat.sitting.find_tools", toolbox.find)
    return toolbox
