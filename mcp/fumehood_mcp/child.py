"""The short life of the process that parses one file."""

import os
import resource
from typing import NoReturn

from fumehood_core.confinement import confine_self
from fumehood_core.confinement.kernel import die_with
from fumehood_core.confinement.resources import lower_limit
from fumehood_core.sandbox_messages import MIB, failed
from fumehood_mcp.boxes import parser_box
from fumehood_mcp.hidden import storable
from fumehood_mcp.parsers import answer
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import PROGRESS, Refusal, Task, out_of_memory


def live(parent: int, files: list[int], loaded_bytes: int) -> NoReturn:
    exit_code = 1
    try:
        die_with(parent)
        _close_all_but(files)
        _parse(*files, loaded_bytes=loaded_bytes)
        exit_code = 0
    finally:
        os._exit(exit_code)


def _parse(replies: int, task_file: int, upload: int, members: int, *, loaded_bytes: int) -> None:
    task = Task.model_validate_json(os.pread(task_file, os.fstat(task_file).st_size, 0))
    os.write(replies, PROGRESS)
    lower_limit(resource.RLIMIT_AS, loaded_bytes + task.limits.parse_mib * MIB)
    lower_limit(resource.RLIMIT_FSIZE, task.bytes_left)
    lower_limit(resource.RLIMIT_CORE, 0)
    lower_limit(resource.RLIMIT_NOFILE, 64)
    confine_self(parser_box())
    with open(upload, "rb") as file, open(members, "wb") as into, open(replies, "wb") as out:
        file.seek(0)
        source = Source(file, os.fstat(upload).st_size, task, into, lambda: os.write(replies, PROGRESS))
        try:
            line = answer(source).line()
        except BaseException as error:  # a panic in a Rust parser is no Exception
            refusal = _explain(error, task)
            line = failed(refusal.code, storable(str(refusal))[:400]).line()
        out.write(line)


def _explain(error: BaseException, task: Task) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, MemoryError):
        return out_of_memory(task.limits)
    cause = f"{type(error).__name__}: {error}"[:200]
    if isinstance(error, ImportError | PermissionError):
        return Refusal("parser_crashed", f"A parser could not be loaded ({cause}). Install fumehood again.")
    return Refusal("damaged", f"The file is damaged, or is not the format that it begins like ({cause}).")


def _close_all_but(kept: list[int]) -> None:
    """Output goes nowhere: a parser's complaints quote the file, and would reach the logs."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    first = 3
    for file in sorted(kept):
        os.closerange(first, file)
        first = file + 1
    os.closerange(first, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
