import pytest

from support.assistant import open_zone


@pytest.fixture
async def zone(lab):
    async with open_zone(lab) as zone:
        yield zone
