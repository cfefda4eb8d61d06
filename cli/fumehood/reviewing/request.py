"""What the command line asks of a review, and its carrying out."""

from dataclasses import dataclass

from rich.console import Console

from fumehood.reviewing.case import Unreviewable
from fumehood.reviewing.dialogue import Dialogue
from fumehood.reviewing.display import plain, show_case
from fumehood.reviewing.scripted import report, sign_all
from fumehood.reviewing.session import Session
from fumehood.wording import count
from fumehood_core.errors import SetupError

_MOCK_WARNING = "These answers are the mock's. What you accept will overrule a real model too."


@dataclass(frozen=True)
class Request:
    items: tuple[str, ...]
    sample: int | None
    failed: bool
    only_list: bool
    edits: tuple[str, ...]
    accept: bool
    undo: bool

    def __post_init__(self) -> None:
        signs = bool(self.edits or self.accept)
        if bool(self.items) + bool(self.sample) + self.failed > 1:
            raise SetupError("Choose the items in one way: by ID, with --sample, or with --failed.")
        if signs + self.undo + self.only_list > 1:
            raise SetupError("Do one thing at a time: --set and --accept, or --undo, or --list.")
        if (signs or self.undo) and not self.items:
            raise SetupError("Name the item: fumehood review ID --set total=12.50, --accept or --undo.")


def carry_out(request: Request, session: Session) -> None:
    console, notes = Console(highlight=False), Console(stderr=True, highlight=False, soft_wrap=True)
    if request.items:
        item_ids = session.named(request.items)
        cases = [session.open(item_id) for item_id in item_ids]
    elif request.sample:
        item_ids, cases = session.sample(request.sample), []
    else:
        item_ids, cases = session.waiting("error" if request.failed else "review"), []
    if session.summary.mock and item_ids:
        notes.print(plain(_MOCK_WARNING, "yellow"))
    if request.only_list:
        _list(session, console, notes, item_ids)
    else:
        try:
            if request.undo:
                for case in session.undo(cases):
                    report(console, case)
            elif request.edits or request.accept:
                sign_all(session, console, cases, request.edits, request.accept)
            else:
                _converse(session, console, notes, item_ids)
        finally:
            session.publish()
    notes.print(plain(_what_is_left(session, request, item_ids)))


def _list(session: Session, console: Console, notes: Console, item_ids: list[str]) -> None:
    for item_id in item_ids:
        try:
            case = session.open(item_id)
            show_case(console, case, case.values)
        except Unreviewable as error:
            notes.print(plain(str(error), "red"))


def _converse(session: Session, console: Console, notes: Console, item_ids: list[str]) -> None:
    dialogue = Dialogue(session, console)
    dialogue.go_through(item_ids)
    if decisions := dialogue.decisions:
        notes.print(
            plain(f"You checked {count(len(decisions), 'item')}, and changed {sum(decisions.values())}.")
        )


def _what_is_left(session: Session, request: Request, item_ids: list[str]) -> str:
    statuses = session.statuses()
    left = (
        f"{count(statuses['review'], 'item')} left to review." if statuses["review"] else "Nothing to review."
    )
    if request.sample and not item_ids:
        return f"No reader's item is both ok and unchecked. {left}"
    if statuses["error"] and session.waiting("error") and not request.failed:
        return f"{left} `fumehood review --failed` lets you type in what could not be read."
    return left
