"""How the mock misbehaves on request. Each setting is `MOCK_<NAME>` in the environment."""

from collections.abc import Mapping

from pydantic import Field, ValidationError

from fumehood_core.errors import SetupError
from fumehood_core.shapes import Closed


class MockSettings(Closed):
    delay_ms: float = Field(0, ge=0, description="Wait this long before each reply.")
    fail_every: int = Field(0, ge=0, description="Fail every Nth request; 1 fails them all.")
    fail_on: str = Field("", description="Fail each chat request whose messages hold this text.")
    fail_status: int = Field(503, ge=400, le=599, description="The HTTP status of those failures.")
    obey: bool = Field(False, description="Obey any instruction in a user's or a tool's message.")


def read_settings(environment: Mapping[str, str]) -> MockSettings:
    given = {name: environment.get(f"MOCK_{name.upper()}") for name in MockSettings.model_fields}
    try:
        return MockSettings.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"MOCK_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
