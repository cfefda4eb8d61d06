"""The item boundary: the one place that catches broadly."""

import errno
import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from fumehood_core.errors import ItemError, SetupError


@contextmanager
def caught() -> Iterator[None]:
    """A fault of ours fails the item at hand, and not the run."""
    try:
        yield
    except (ItemError, SetupError):
        raise
    except Exception as error:
        if is_full_disk(error):
            raise
        traceback.print_exc()
        raise ItemError(
            "internal_error", f"fumehood failed on this item ({type(error).__name__}). Please report it."
        ) from error


def is_full_disk(error: BaseException) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def reason_to_stop(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, SetupError):
        return str(error)
    if is_full_disk(error):
        return "The disk is full. Free some space, then run again: finished work is in the memory."
    if isinstance(error, OSError):
        return f"Cannot write the output: {error}. Mend that, then run again: finished work is in the memory."
    traceback.print_exception(error)
    return f"fumehood failed ({type(error).__name__}). Please report it. Finished work is in the memory."
