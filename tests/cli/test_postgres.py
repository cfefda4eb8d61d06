import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from fumehood.lab import find_lab
from fumehood.runtimes import open_runtime
from fumehood.runtimes.local.binaries import find_binaries
from fumehood.runtimes.local.launch import NOBODY, tethered
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from support.lab import free_port
from support.processes import eventually, family_of


@contextmanager
def services_of(root):
    with open_runtime(Settings(find_lab(root), {})).services() as services:
        yield services


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def test_the_data_survives_a_crash_and_a_lost_env_file(tmp_path):
    root = tmp_path / ("a long name, " * 12)
    with services_of(root) as services:
        url = services.admin_url
        assert ask(url, "show listen_addresses") == ""
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(make_conninfo(url, password="guess"))
        ask(url, "select lo_create(4242)")
        first = services.control.status.pids["kb"]
        family_of(first)[0].kill()
        eventually(lambda: services.control.ask("status").pids["kb"] not in (first, None))

    (root / ".env").unlink()
    data = root / ".fumehood/postgres/data"
    (data / "postmaster.pid").write_text(f"{os.getpid()}\n")  # a stale lock whose number is in use again
    with services_of(root) as services:
        assert ask(services.admin_url, "select oid from pg_largeobject_metadata") == 4242

    (data / "PG_VERSION").write_text("9\n")
    with services_of(root) as services, pytest.raises(SetupError, match="made by Postgres 9"):
        ask(services.admin_url, "select 1")


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root has to become someone else")
def test_as_root_where_user_namespaces_are_blocked(own_lab):
    own_lab.root.chmod(0o700)
    query = ("kb", "-Atc", "select 6 * 7")
    done = own_lab.fumehood_without("unshare", *query)
    assert (done.stdout, done.stderr) == ("42\n", "")
    assert (own_lab.root / ".fumehood/postgres/data").stat().st_uid == NOBODY
    assert own_lab.root.stat().st_mode & 0o777 == 0o700
    assert own_lab.fumehood(*query).stdout == "42\n"


@pytest.fixture
def tls_server(tmp_path):
    """A Postgres such as a user might have: on a port, and only over TLS."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    data, port, binaries = tmp_path / "theirs", free_port(), find_binaries()
    data.mkdir(mode=0o700)
    (tmp_path / "password").write_text("theirs")
    initdb = [str(binaries / "initdb"), "-D", str(data), "-U", "owner", f"--pwfile={tmp_path}/password", "-N"]
    subprocess.run(tethered(initdb, 9, str(data)), check=True, capture_output=True)
    certificate = "req -x509 -nodes -subj /CN=localhost -keyout server.key -out server.crt"
    subprocess.run(["openssl", *certificate.split()], cwd=data, check=True, capture_output=True)
    (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
    argv = [str(binaries / "postgres"), "-D", str(data), "-h", "127.0.0.1", "-p", str(port), "-k", "", "-l"]
    with subprocess.Popen(tethered(argv, 3, str(data)), stderr=subprocess.DEVNULL) as server:
        pid_file = Path(data, "postmaster.pid")
        eventually(lambda: server.poll() or (pid_file.exists() and "ready" in pid_file.read_text()))
        if server.poll():
            pytest.skip("this Postgres was built without TLS")
        yield f"postgresql://owner:theirs@localhost:{port}/postgres?sslmode=verify-full&sslrootcert={data}/server.crt"
        server.send_signal(3)


@pytest.mark.slow
def test_kb_url_reaches_the_boxed_agent_over_tls(own_lab, tls_server):
    assert own_lab.run(KB_URL=tls_server).returncode == 0
    assert set(own_lab.run(KB_URL=tls_server).sources.values()) == {"memory"}
    assert ask(tls_server, "select count(*) from memory.answers") > 5
    assert not (own_lab.root / ".fumehood/postgres").exists()


def test_a_kb_url_that_does_not_answer_is_explained(own_lab):
    refused = own_lab.fumehood("seed", KB_URL=f"postgresql://me:hush@127.0.0.1:{free_port()}/db")
    assert (refused.returncode, "Check KB_URL" in refused.stderr, "hush" in refused.stderr) == (
        2,
        True,
        False,
    )
