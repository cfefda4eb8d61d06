"""The `fumehood` command: finds a verb's module, and turns errors into exit codes."""

import atexit
import gc
import importlib
import os
import pkgutil
import signal
from typing import Any

import click

from fumehood import commands
from fumehood_core.errors import SetupError
from fumehood_core.tenants import TENANT_SETTING, tenant_name
from fumehood_core.terminal import inert

INTERRUPTED = 130


class CouldNotRun(click.ClickException):
    exit_code = 2

    def __init__(self, error: Exception) -> None:
        super().__init__(inert(str(error), keep="\n"))


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of its output has gone
        except (SetupError, OSError) as error:
            raise CouldNotRun(error) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group("fumehood", cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fumehood", prog_name="fumehood")
@click.option("--tenant", metavar="NAME", help="Use this tenant's folders, in tenants/NAME, and its index.")
def main(tenant: str | None) -> None:
    """Run LLM agents over a folder of files that nobody trusts."""
    if tenant is not None:
        os.environ[TENANT_SETTING] = tenant_name(tenant)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as tidily as on Ctrl-C
    gc.set_threshold(50_000)  # the default keeps looking through the imports, and a large table's records
    atexit.register(gc.freeze)  # spares a last look through every imported object
