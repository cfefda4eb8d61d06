"""Labs of containers."""

import pytest

from support.containers import ContainerLab


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    """A lab that is up. Its `external` model listens on the host's loopback alone."""
    from support.model import ScriptedModel

    with ScriptedModel() as model:
        lab = ContainerLab.make(tmp_path_factory.mktemp("containers"), model)
        try:
            lab.succeed("up")
            yield lab
        finally:
            lab.erase()


@pytest.fixture
def own_containers(tmp_path):
    """A lab that is down."""
    lab = ContainerLab.make(tmp_path / "lab")
    yield lab
    lab.erase()
