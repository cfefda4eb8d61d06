"""The server's side of parsing: one fresh child for each file, with a deadline, and never believed."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from io import BufferedRandom

from fumehood_core.confinement.entering import IN_CONTAINER
from fumehood_core.errors import SetupError
from fumehood_core.kinds import UNPACK_TOOL
from fumehood_core.sandbox_messages import MIB, Reply, accept, failed, most_reply_bytes
from fumehood_mcp.blob import Blob, memory_file, seal
from fumehood_mcp.task import PROGRESS, Refusal, Task, out_of_memory, past_limit, too_much_text

MOST_OCR_PAGES = 10_000
PARENT = (sys.executable, "-P", "-m", "fumehood_mcp.parent")
_INHERITED = ("PYTHONPATH", "LD_LIBRARY_PATH", IN_CONTAINER)
_ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    # A process that forks must have one thread, and each malloc arena counts against the memory limit.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}
# How Rust and PDFium end when an allocation fails, and how the kernel ends what it cannot feed.
_OUT_OF_MEMORY = (signal.SIGABRT, signal.SIGTRAP, signal.SIGILL, signal.SIGKILL)


@dataclass(frozen=True, slots=True)
class Outcome:
    line: bytes
    size: int
    members: BufferedRandom | None = None

    @classmethod
    def of(cls, reply: Reply, members: BufferedRandom | None = None) -> "Outcome":
        line = reply.line()
        return cls(line, len(line) + (os.fstat(members.fileno()).st_size if members else 0), members)

    def close(self) -> None:
        if self.members:
            self.members.close()


class Children:
    """Starts the parent as a program of its own, so that no child inherits a token or an upload."""

    def __init__(self) -> None:
        # Two spare, so that a pair of files that hang leave the cores to the rest.
        self.slots = asyncio.Semaphore(min(len(os.sched_getaffinity(0)), 14) + 2)
        self._parent, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with theirs:
            self._process = subprocess.Popen(PARENT, stdin=theirs.fileno(), env=_ENVIRONMENT | inherited)

    def wait_until_ready(self) -> None:
        if not self._parent.recv(1):
            raise SetupError("The sandbox's parsers did not start. The cause is printed above.")

    def watch_parent(self) -> None:
        """Without the parent nothing can be parsed. So the server ends too, to be started again."""
        asyncio.get_running_loop().add_reader(self._parent, os._exit, 1)

    async def run(self, task: Task, blob: Blob) -> Outcome:
        with ExitStack() as unless_kept:
            members = unless_kept.enter_context(memory_file())
            try:
                reply = accept(task.tool, await self._converse(task, blob, members))
            except Refusal as refusal:
                reply = failed(refusal.code, str(refusal))
            if task.tool != UNPACK_TOOL or reply.members is None:
                return Outcome.of(reply)
            seal(members)
            if os.fstat(members.fileno()).st_size != sum(member.bytes for member in reply.members):
                return Outcome.of(failed("reply_malformed", "The members' sizes do not match their bytes."))
            if not any(member.bytes for member in reply.members):
                return Outcome.of(reply)
            unless_kept.pop_all()
            return Outcome.of(reply, members)

    async def _converse(self, task: Task, blob: Blob, members: BufferedRandom) -> bytearray:
        """The parent writes the child's exit code to the leash, and kills the child if the leash closes."""
        loop = asyncio.get_running_loop()
        replies, childs_end = socket.socketpair()
        leash, parents_end = socket.socketpair()
        with replies, leash:
            with childs_end, parents_end, memory_file() as task_file:
                task_file.write(task.model_dump_json().encode())
                seal(task_file)
                files = [
                    parents_end.fileno(),
                    childs_end.fileno(),
                    task_file.fileno(),
                    blob.sealed(),
                    members.fileno(),
                ]
                socket.send_fds(self._parent, [bytes([task.may_need_ocr])], files)
            replies.setblocking(False)
            leash.setblocking(False)
            try:
                async with asyncio.timeout(None) as deadline:
                    untrusted_reply = await _read(replies, task, deadline)
                    exit_code = int(await loop.sock_recv(leash, 16) or 1)
            except TimeoutError:
                raise past_limit(
                    "parse_timeout", "The time to parse the file", task.limits, "parse_seconds"
                ) from None
        if -exit_code in _OUT_OF_MEMORY:
            raise out_of_memory(task.limits)
        if exit_code:
            raise Refusal("parser_crashed", f"The parser crashed on this file (exit code {exit_code}).")
        return untrusted_reply


async def _read(replies: socket.socket, task: Task, deadline: asyncio.Timeout) -> bytearray:
    """The clock starts with the child, so that time in the queue is not held against a file."""
    loop = asyncio.get_running_loop()
    renewals = MOST_OCR_PAGES if task.may_need_ocr else 1
    untrusted_reply = bytearray()
    while piece := await loop.sock_recv(replies, MIB // 4):
        if renewals and piece.startswith(PROGRESS):
            renewals -= 1
            deadline.reschedule(loop.time() + task.limits.parse_seconds)
        untrusted_reply += piece
        if len(untrusted_reply) > most_reply_bytes(task.tool, task.limits):
            raise too_much_text(task.limits)
    return untrusted_reply
