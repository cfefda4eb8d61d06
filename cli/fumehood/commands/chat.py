"""`fumehood chat`."""

from pathlib import Path

import click


@click.command()
@click.argument("message", nargs=-1)
@click.option("--thread", metavar="ID", help="Go on with this thread, or start it.  [default: a new one]")
@click.option("--assistant", metavar="NAME", help="Who gets the first message.  [default: `entry`]")
@click.option(
    "--assistants",
    "assistants_file",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The assistants to use.  [default: assistant/assistants.yaml]",
)
@click.option(
    "--model", metavar="NAME", help="For assistants that name no model.  [default: ASSISTANT_MODEL]"
)
@click.option("--key", metavar="NAME", help="For assistants that name no key.  [default: assistant]")
def command(
    message: tuple[str, ...],
    thread: str | None,
    assistant: str | None,
    assistants_file: Path | None,
    model: str | None,
    key: str | None,
) -> None:
    """Talk with an assistant about your files.

    With a MESSAGE it answers that and ends. Otherwise it reads one message a line. Start a message with @name
    to address an assistant. /reset empties the thread, /threads lists them, and /quit ends. Ctrl-C stops an
    answer and keeps the thread.
    """
    from fumehood.assisting.chatting.session import chat
    from fumehood.config.assistants import load_roster
    from fumehood.settings import load_settings

    settings = load_settings(assistant_model=model, assistant_key=key)
    roster = load_roster(settings, assistants_file)
    raise SystemExit(chat(settings, roster, " ".join(message) if message else None, thread, assistant))
