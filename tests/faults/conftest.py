import pytest

from support.lab import Lab
from support.model import ScriptedModel


@pytest.fixture
def cold_lab(tmp_path):
    """A lab that has never run, with a scripted model and no input, for a test that may wreck it."""
    with ScriptedModel() as model:
        lab = Lab.make(tmp_path / "lab", model)
        lab.input = tmp_path / "input"
        lab.input.mkdir()
        yield lab
        lab.fumehood("down")
