"""What a confined process may do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fumehood_core.errors import SetupError

USE_COMPOSE = "Use Linux 5.13 or later with Landlock enabled, or run in containers with RUNTIME=compose."


class ConfinementError(SetupError):
    """The box cannot be built, so nothing may run in it."""


@dataclass(frozen=True)
class Box:
    """Everything that is not listed is refused. A path stands for all that lies below it."""

    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    sockets: Sequence[Path] = ()
    """Unix sockets, spelt as the process will spell them. Only `start_confined` can grant these."""
    hidden: Sequence[Path] = ()
    """These stay unreadable even where they lie below a path in `read`. Their names can be listed."""
    may_fork: bool = False
    """It may start copies of itself and signal them. Before Linux 6.12, it may then signal any process
    of the same user, so this is not for code that handles a file's content."""
    may_run_programs: bool = False
    """It may run the system's programs, which stay in the box, and use its terminal. For a shell."""
    may_link: bool = False
    """It may make hard links, which is how LanceDB commits. Landlock keeps both ends within `write`
    (before Linux 5.19, within one folder), so no file gains a right by its new name."""

    def refuse_overlaps(self) -> None:
        """Landlock only adds rights, so a writable folder cannot have a protected part."""
        for writable in self.write:
            for protected in (*self.read, *self.hidden):
                if Path(protected).resolve().is_relative_to(Path(writable).resolve()):
                    raise ConfinementError(
                        f"{protected} must not be writable, but it lies in {writable}, which is written to. "
                        "Choose a separate folder for the output."
                    )
