"""Shows a conversation. Answers go to standard output, and the rest to standard error."""

import json
import re

import click

from fumehood_core.assistant.chat import Approval, Step, Text, ThreadInfo
from fumehood_core.terminal import inert

# Python calls these printable, and they leave no mark: variation selectors, joiners and blank letters.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class Display:
    def __init__(self) -> None:
        self._in_a_line = False

    def event(self, event: Text | Step) -> None:
        if isinstance(event, Text):
            click.echo(inert(event.text, keep="\n\t"), nl=False)
            self._in_a_line = not event.text.endswith("\n")
        else:
            self.note(f"[{event.assistant}] {event.kind}: {event.detail}", dim=event.kind != "notice")

    def end_line(self) -> None:
        if self._in_a_line:
            click.echo()
        self._in_a_line = False

    def note(self, text: str, *, dim: bool = False) -> None:
        self.end_line()
        click.secho(inert(text, keep="\n"), err=True, dim=dim)

    def approval(self, approval: Approval) -> None:
        self.end_line()
        click.secho(inert(f"{approval.assistant} wants to run {approval.tool} with:"), err=True, bold=True)
        click.echo(exactly(approval.arguments), err=True)

    def threads(self, threads: list[ThreadInfo]) -> None:
        for thread in threads:
            notes = ["untrusted"] * thread.untrusted + ["waiting"] * thread.waiting
            updated = f"{thread.updated.astimezone():%Y-%m-%d %H:%M}"
            click.echo(inert("  ".join([updated, thread.user, thread.thread_id, *notes])))


def exactly(arguments: object) -> str:
    """As JSON, whole, with whatever a terminal would hide or act on spelled out."""
    text = json.dumps(arguments, ensure_ascii=False, indent=2)
    return "".join(json.dumps(character)[1:-1] if _is_hidden(character) else character for character in text)


def _is_hidden(character: str) -> bool:
    return character != "\n" and (not character.isprintable() or bool(_BLANK.match(character)))
