"""The box in which a tool meets files and runs a model's code."""

import errno
import os
import resource
import sys
from pathlib import Path

import pyseccomp

from fumehood_core.assistant.work_orders import MIB, TEMPORARY
from fumehood_core.confinement import Box, code_paths, confine_self
from fumehood_core.confinement.entering import IN_CONTAINER
from fumehood_core.confinement.resources import lower_limit
from fumehood_workbench.bench import Bench
from fumehood_workbench.gauges import threads_on_machine

ROOTS_NICENESS = 10
"""No limit on processes binds root, so the warden must outrank them. More would starve them when busy."""

_FOR_PYTHON = ("LD_LIBRARY_PATH", "PYTHONPATH")
_ESCAPES = "setsid setpgid sched_setaffinity"
_METADATA = "chmod fchmod fchmodat chown fchown fchownat lchown utime utimes utimensat"
_ANSWERS = {
    **dict.fromkeys(f"{_ESCAPES} {_METADATA}".split(), 0),
    **dict.fromkeys(("setxattr", "fsetxattr", "lsetxattr", "fremovexattr", "removexattr"), errno.EOPNOTSUPP),
    # The warden would not see the first, and the second can fill a disk between two looks.
    "memfd_create": errno.ENOSYS,
    "fallocate": errno.EOPNOTSUPP,
}


def enter_cell(bench: Bench) -> None:
    _limit(bench)
    os.environ[IN_CONTAINER] = "1"  # locally the warden is in a box already, so Landlock is there
    code = [*code_paths("fumehood_workbench"), Path("/dev/zero")]
    confine_self(Box(read=code, write=[bench.folder], may_run_programs=bench.runs_programs))
    _ignore_calls()
    _set_environment(bench.folder / TEMPORARY)
    os.chdir(bench.copies)


def _limit(bench: Bench) -> None:
    # The warden counts processes a hundred times a second. These bound a fork bomb between two counts.
    if os.getuid():
        lower_limit(resource.RLIMIT_NPROC, threads_on_machine() + 4 * bench.limits.processes)
    elif bench.runs_programs:
        os.nice(ROOTS_NICENESS)
    # Libraries reserve far more than they touch. The warden measures what is really used.
    lower_limit(resource.RLIMIT_AS, 4 * bench.limits.memory_mib * MIB)
    lower_limit(resource.RLIMIT_FSIZE, bench.limits.file_mib * MIB)
    lower_limit(resource.RLIMIT_NOFILE, 128)
    for unwanted in (resource.RLIMIT_CORE, resource.RLIMIT_NICE):
        lower_limit(unwanted, 0)


def _ignore_calls() -> None:
    """Some calls succeed and do nothing: refused outright, they would fail `tar x`, `touch` and `cp -p`.

    Where two filters both refuse a call, the later one chooses the answer.
    """
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name, answer in _ANSWERS.items():
        rules.add_rule(pyseccomp.ERRNO(answer), name)
    # `timeout` signals what it takes for a group of its own.
    rules.add_rule(pyseccomp.ERRNO(0), "kill", pyseccomp.Arg(0, pyseccomp.EQ, 0))
    rules.load()


def _set_environment(temporary: Path) -> None:
    """The home is not among the copies, so no program takes one of those for its settings."""
    kept = {name: os.environ[name] for name in _FOR_PYTHON if name in os.environ}
    os.environ.clear()
    os.environ.update(
        kept,
        PATH=f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin",
        HOME=str(temporary),
        TMPDIR=str(temporary),
        LANG="C.UTF-8",
        PYTHONUTF8="1",
        PYTHONUNBUFFERED="1",
        PYTHONDONTWRITEBYTECODE="1",
    )
