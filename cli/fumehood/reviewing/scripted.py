"""A review given in flags. It shows what it signed, since nobody was asked."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console

from fumehood.reviewing.case import Case
from fumehood.reviewing.dialogue import outcome
from fumehood.reviewing.display import plain, show_case
from fumehood.reviewing.edits import edited
from fumehood.reviewing.session import Session
from fumehood_core.corrections import top_of
from fumehood_core.errors import SetupError


def sign_all(
    session: Session, console: Console, cases: list[Case], edits: Sequence[str], accept: bool
) -> None:
    """Checks every edit before it saves any."""
    drafts = [(case, *_draft(case, edits, accept)) for case in cases]
    for case, values, names in drafts:
        report(console, session.sign(case, values, names))


def report(console: Console, case: Case) -> None:
    show_case(console, case, case.values)
    console.print(plain(outcome(case)))


def _draft(case: Case, edits: Sequence[str], accept: bool) -> tuple[dict[str, Any], list[str] | None]:
    record = case.record
    values, paths = edited(case.root, case.values, edits)
    if accept:
        if record.status == "error" and not edits and not record.correction:
            raise SetupError(
                f"{record.id} failed, so there is nothing to accept. Give its values with --set."
            )
        return values, None
    # A list or an object is signed whole, which would settle the doubts about its other parts unseen.
    in_part = {top_of(path) for path in paths if "." in path}
    for doubt in record.doubts:
        if doubt.field is None:
            is_settled_unseen = in_part and {top_of(path) for path in paths} == values.keys()
        else:
            is_set = any(f"{doubt.field}.".startswith(f"{path}.") for path in paths)
            is_settled_unseen = top_of(doubt.field) in in_part and not is_set
        if is_settled_unseen:
            raise SetupError(
                f"{record.id}: this would also settle another doubt ({doubt.message}). "
                "Set that value too, or add --accept to accept the rest."
            )
    return values, [top_of(path) for path in paths]
