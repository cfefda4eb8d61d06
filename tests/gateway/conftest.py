from contextlib import ExitStack

import pytest

from support.gateway import RunningGateway


@pytest.fixture(scope="session")
def shared_gateway(tmp_path_factory):
    with ExitStack() as stack:
        yield RunningGateway(stack, tmp_path_factory.mktemp("gateway"))


@pytest.fixture
def gateway(shared_gateway):
    shared_gateway.mock.reset()
    shared_gateway.upstream.replies.clear()
    shared_gateway.upstream.seen.clear()
    return shared_gateway
