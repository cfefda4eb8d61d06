import pytest

from support.sandbox import SandboxServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with SandboxServer(tmp_path_factory.mktemp("mcp")) as running:
        yield running


@pytest.fixture
async def files(server):
    async with server.client() as client:
        yield client
