"""The fixtures that give a test a real lab."""

import signal
from dataclasses import replace

import psycopg
import pytest

from fumehood_kb.upkeep import empty_memory
from support.lab import Lab


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def running_lab(tmp_path_factory):
    from support.model import ScriptedModel

    with ScriptedModel() as model, Lab.make(tmp_path_factory.mktemp("lab"), model).held_up() as lab:
        yield lab


@pytest.fixture
def lab(running_lab, tmp_path):
    """The session's lab, with an empty memory, an unscripted model, and folders of the test's own.

    Leave its files as they are: a change of the gateway's settings costs two restarts.
    """
    running_lab.model.reset()
    with psycopg.connect(running_lab.admin_url) as connection:
        empty_memory(connection)
    (tmp_path / "input").mkdir()
    return replace(running_lab, input=tmp_path / "input", output=tmp_path / "output")


@pytest.fixture
def own_lab(tmp_path):
    """A lab that is down, on the mock, for a test that starts, stops or reconfigures one."""
    lab = Lab.make(tmp_path / "lab")
    yield lab
    lab.fumehood("down")
