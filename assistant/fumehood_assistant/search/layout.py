"""A tenant's index on disk: its state, and one generation's folder with the rows and two Lance tables.

`texts` has the pages of each distinct file and the keys of their passages; `passages` has each distinct
passage once. Readers see only what the rows lead to, so the index is usable after every step of an update.
"""

from pathlib import Path

from pydantic import ValidationError

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.searching import INDEX_STATE
from fumehood_core.shapes import Closed

FORMAT = 1
ROWS = "rows.arrow"
FAULTS = (RuntimeError, ValueError, OSError, LookupError)
"""What LanceDB and Arrow raise for files that are missing or not as they were written."""


class State(Closed):
    """It is written anew after each step, which tells readers to look again."""

    format: int = FORMAT
    generation: str
    model: str
    identity: str
    revision: str = ""
    erasing: bool = False
    """Deleted text may still be in the files."""


def folder_of(context: Context) -> Path:
    return Path(context.zone.plan.index, context.caller.tenant)


def read_state(folder: Path) -> State | None:
    try:
        return State.model_validate_json((folder / INDEX_STATE).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise damaged() from error


def damaged() -> Refusal:
    return Refusal(500, "index_damaged", "The index is damaged. Make it again: `fumehood index --rebuild`.")
