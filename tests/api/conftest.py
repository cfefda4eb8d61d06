"""One server for each module."""

import pytest

from support.server import serving


@pytest.fixture(scope="module")
def running_server(running_lab):
    with serving(running_lab, API_UPLOAD_MIB=2) as server:
        yield server


@pytest.fixture
def server(running_server, lab):
    return running_server
