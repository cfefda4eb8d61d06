"""A real lab in a scratch folder, driven through the `fumehood` command as a user would."""

import json
import os
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from fumehood.lab import find_lab
from fumehood.runtimes.local.control import join, join_if_running
from fumehood.runtimes.local.postgres import OwnPostgres
from fumehood.settings import Settings
from fumehood_core.output import OutputFolder

FUMEHOOD = [sys.executable, "-m", "fumehood"]


def clean_environment(**variables):
    """None of the developer's own settings, so that no test can reach a paid model."""
    kept = {
        name: os.environ[name] for name in ("PATH", "HOME", "LD_LIBRARY_PATH", "TMPDIR") if name in os.environ
    }
    return kept | {"LANG": "C.UTF-8"} | {name: str(value) for name, value in variables.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fresh_tenant():
    """A shared lab keeps each tenant's index, threads and memories from test to test."""
    return f"t{uuid.uuid4().hex[:12]}"


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass
class Run:
    returncode: int
    stdout: str
    stderr: str
    records: dict = field(repr=False)
    summary: object = field(repr=False)

    @property
    def statuses(self):
        """By ID: the status, or for an error its code."""
        return {
            id: record.error.code if record.status == "error" else record.status
            for id, record in self.records.items()
        }

    @property
    def sources(self):
        return {id: record.source for id, record in self.records.items()}


@dataclass
class Lab:
    root: Path
    input: Path
    output: Path
    model: object = None
    """The ScriptedModel behind `external`, which is the default model."""

    @classmethod
    def make(cls, root, model=None):
        """A lab that is down, with the samples as its input."""
        subprocess.run([*FUMEHOOD, "init", root], check=True, capture_output=True)
        lab = cls(root, root / "input" / "items", root / "output", model)
        lab.settings.save({"GATEWAY_PORT": str(free_port())})
        if model:
            external = {"BASE_URL": model.url, "MODEL": "scripted", "INPUT_PRICE": "1", "OUTPUT_PRICE": "2"}
            lab.settings.save({f"EXTERNAL_{name}": value for name, value in external.items()})
            lab.settings.save({"AGENT_MODEL": "external"})
        return lab

    @property
    def settings(self):
        return Settings(find_lab(self.root), {})

    @property
    def gateway_url(self):
        return f"http://127.0.0.1:{self.settings.gateway_port}"

    def add(self, files):
        write_files(self.input, files)

    @contextmanager
    def held_up(self):
        """Held by this process and not by `up`, so that the lab ends even if the tests are killed."""
        control = join(self.settings.lab)
        try:
            started = self.fumehood("up")
            assert started.returncode == 0, started.stderr
            control.ask("unpin")
            yield self
        finally:
            control.leave()

    def pipeline(self, content):
        """Saves YAML text, or a dict, and returns its path for `--pipeline`."""
        path = self.output.parent / f"pipeline-{uuid.uuid4().hex[:8]}.yaml"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def fumehood(self, *arguments, input="", **variables):
        """Capitalised keywords are environment variables."""
        with self.start(*arguments, **variables) as process:
            try:
                stdout, stderr = process.communicate(input)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def fumehood_without(self, system_call, *arguments):
        """As on a kernel that lacks this call."""
        lacking = (
            "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
            "f.add_rule(s.ERRNO(errno.ENOSYS), sys.argv[1]); f.load(); os.execv(sys.argv[2], sys.argv[2:])"
        )
        argv = [sys.executable, "-c", lacking, system_call, *FUMEHOOD, *arguments]
        return subprocess.run(argv, cwd=self.root, env=clean_environment(), capture_output=True, text=True)

    def start(self, *arguments, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = [*FUMEHOOD, *map(str, arguments)]
        return subprocess.Popen(argv, cwd=self.root, env=clean_environment(**variables), text=True, **pipes)

    def start_run(self, *flags, **variables):
        return self.start("run", self.input, "--output", self.output, *flags, **variables)

    def run(self, *flags, **variables):
        done = self.fumehood("run", self.input, "--output", self.output, *flags, **variables)
        records, summary = {}, None
        if self.output.is_dir():
            with OutputFolder(self.output) as folder:
                records, summary = {record.id: record for record in folder.records()}, folder.summary()
        return Run(done.returncode, done.stdout, done.stderr, records, summary)

    def pids(self):
        """Of the services that are running, by name."""
        if not (control := join_if_running(self.settings.lab)):
            return {}
        pids = {name: pid for name, pid in control.status.pids.items() if pid}
        control.leave()
        return pids | {"supervisor": control.status.pid}

    def sql(self, query, *parameters):
        """As the administrator of a lab that is up. Returns the rows, if the query has any."""
        with psycopg.connect(self.admin_url) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else None

    @property
    def admin_url(self):
        control = join_if_running(self.settings.lab)
        try:
            return OwnPostgres(self.settings, control).admin_url()
        finally:
            control.leave()
