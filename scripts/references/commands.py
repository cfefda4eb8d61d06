"""The command reference: what `--help` prints."""

from collections.abc import Iterator

import click

from fumehood.main import main

_WIDTH = 110


def index() -> str:
    rows = (
        f"| [`{each.info_name}`](#fumehood-{each.info_name}) | {each.command.get_short_help_str(_WIDTH)} |"
        for each in _below(_root())
    )
    return "\n".join(["| Command | Does |", "|---|---|", *rows])


def reference() -> str:
    return "\n\n".join(section for each in _below(_root()) for section in _sections(each))


def _root() -> click.Context:
    # Every command has -h and --help, so none lists them.
    return click.Context(main, info_name="fumehood", terminal_width=_WIDTH, help_option_names=[])


def _below(parent: click.Context) -> Iterator[click.Context]:
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            if (command := group.get_command(parent, name)) and not command.hidden:
                yield click.Context(command, parent, name)


def _sections(context: click.Context) -> Iterator[str]:
    yield f"### {context.command_path}\n\n```text\n{context.get_help()}\n```"
    for each in _below(context):
        yield from _sections(each)
