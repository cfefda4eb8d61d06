"""Takes a person through the items, one at a time."""

import sys
from contextlib import suppress
from typing import Any, Literal

import click
from rich.console import Console

from fumehood.reviewing.case import Case, Unreviewable
from fumehood.reviewing.display import plain, show_case, spelt
from fumehood.reviewing.edits import blank, edited, leaves
from fumehood.reviewing.session import Session
from fumehood_core.terminal import inert
from fumehood_core.typed import Mistyped

Move = Literal["next", "back", "quit"]

_KEYS = "FIELD=VALUE, or (a)ccept (e)dit each (t)ext (s)kip (b)ack (u)ndo (q)uit"


class Dialogue:
    def __init__(self, session: Session, console: Console) -> None:
        self._session = session
        self._console = console
        self.decisions: dict[str, bool] = {}
        """For each item that was signed, whether it needed a change."""

    def go_through(self, item_ids: list[str]) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (gives `input` its line editing)
        number, step = 0, 1
        while number < len(item_ids):
            try:
                move = self._decide(self._session.open(item_ids[number]), f"{number + 1}/{len(item_ids)}  ")
                step = -1 if move == "back" else 1
                if move == "quit":
                    return
            except Unreviewable as error:
                self._say(str(error), "red")
            number += step
            if number < 0:
                number, step = 0, 1

    def _decide(self, case: Case, place: str) -> Move:
        values, must_show = case.values, True
        while True:
            if must_show:
                show_case(self._console, case, values, place)
                if values != case.values:
                    self._say("Not saved until you accept.", "cyan")
                self._say(_KEYS, "dim")
            line, must_show = _ask("> "), True
            try:
                match "q" if line is None else line.strip().lower():
                    case "a" | "accept":
                        self._accept(case, values)
                        return "next"
                    case "s" | "skip":
                        return self._leave("next", case, values)
                    case "b" | "back":
                        return self._leave("back", case, values)
                    case "q" | "quit":
                        return self._leave("quit", case, values)
                    case "e" | "edit":
                        values = self._edit_each(case, values)
                    case "t" | "text":
                        _page(case)
                    case "u" | "undo" if values != case.values:
                        values = case.values
                    case "u" | "undo":
                        case = self._undo(case)
                        values = case.values
                    case _ if line and "=" in line:
                        values, _ = edited(case.root, values, [line])
                    case _:
                        raise Mistyped(_KEYS)
            except Mistyped as error:
                self._say(str(error), "red")
                must_show = False

    def _accept(self, case: Case, values: dict[str, Any]) -> None:
        signed = self._session.sign(case, values)
        self.decisions[case.record.id] = bool(case.differing(values))
        self._say(outcome(signed), "green")
        self._session.publish(if_quick=True)

    def _undo(self, case: Case) -> Case:
        [case] = self._session.undo([case])
        self.decisions.pop(case.record.id, None)
        self._session.publish(if_quick=True)
        return case

    def _leave(self, move: Move, case: Case, values: dict[str, Any]) -> Move:
        if values != case.values:
            self._say(f"The edits to {case.record.id} were not saved.", "yellow")
        return move

    def _edit_each(self, case: Case, values: dict[str, Any]) -> dict[str, Any]:
        self._say("Enter keeps a value, and - empties it.", "dim")
        edits: list[str] = []
        for path, spec, value in leaves(case.root, values):
            # An empty list is asked for its first entry.
            inner = (
                leaves(spec.items, blank(spec.items), f"{path}.0") if spec.items else [(path, spec, value)]
            )
            for name, field, now in inner:
                hint = "|".join(field.options or [field.type])
                while typed := (_ask(inert(f"{name} ({hint}) [{spelt(now)}]: ")) or "").strip():
                    edit = f"{name}={'' if typed == '-' else typed}"
                    try:
                        edited(case.root, values, [*edits, edit])
                    except Mistyped as error:
                        self._say(str(error), "red")
                    else:
                        edits.append(edit)
                        break
        return edited(case.root, values, edits)[0]

    def _say(self, message: str, style: str) -> None:
        self._console.print(plain(message, style))


def outcome(case: Case) -> str:
    record = case.record
    return f"{record.id} is now {record.status}" + (f": {record.error.message}" if record.error else ".")


def _ask(prompt: str) -> str | None:
    try:
        return input(prompt)
    except EOFError:
        print()
        return None
    except KeyboardInterrupt:
        print()
        raise


def _page(case: Case) -> None:
    if not case.text:
        raise Mistyped(f"No text of this item is kept. Open {case.file} with care.")
    click.echo_via_pager(inert(case.text.replace("\r\n", "\n").replace("\f", "\n"), keep="\n\t"))
