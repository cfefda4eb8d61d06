"""A disk that fills: a small tmpfs, in a mount namespace that only the test's commands enter."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import support.lab
from support.bills import FLAGS, asked_about, audit, audit_finished, bills
from support.model import slow
from support.processes import alive, eventually, family_of


class Disk:
    def __init__(self, path):
        self.path = path
        """The mounted folder, as seen from outside the namespace."""

    def fill(self, spare=0):
        with (self.path / "ballast").open("wb", buffering=0) as ballast:
            with suppress(OSError):
                while True:
                    ballast.write(bytes(1 << 20))
            ballast.truncate(max(0, ballast.tell() - spare))

    def free(self):
        (self.path / "ballast").unlink()


@contextmanager
def small_disk(lab, folder, megabytes, monkeypatch):
    folder.mkdir(exist_ok=True)
    script = f'mount -t tmpfs -o size={megabytes}m,mode=700 small "$0" && echo mounted && read -r line'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, folder], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no mount namespace")
        inside = ["nsenter", f"-t{holder.pid}", "-U", "-m", "--preserve-credentials", "env", "-C", lab.root]
        with monkeypatch.context() as patch:
            patch.setattr(support.lab, "FUMEHOOD", [*inside, *support.lab.FUMEHOOD])
            yield Disk(Path(f"/proc/{holder.pid}/root{folder}"))


def assert_blames_the_disk(status, complaints):
    assert (status, "disk is full" in complaints, "Traceback" in complaints) == (2, True, False), complaints


@pytest.mark.slow
def test_the_outputs_disk(lab, tmp_path, monkeypatch):
    lab.add(bills(range(60)))
    lab.output = tmp_path / "disk/output"
    with small_disk(lab, lab.output.parent, 4, monkeypatch) as disk:
        # No room at all, room for some records, and room for all but the tables.
        for spare_kib in (0, 200, 300):
            disk.fill(spare_kib << 10)
            run = lab.run(*FLAGS, "--concurrency", 4)
            assert_blames_the_disk(run.returncode, run.stderr)
            finished, seen = audit(disk.path / "output"), len(lab.model.requests)
            disk.free()

        assert lab.run(*FLAGS).returncode == 0
        audit_finished(disk.path / "output", range(60))
    assert finished and not finished & set(asked_about(lab.model.requests[seen:]))
    assert len(lab.model.requests) <= 60 + 3 * 4


@pytest.mark.slow
def test_the_labs_own_disk(cold_lab, monkeypatch):
    lab = cold_lab
    lab.add(bills(range(300)))
    lab.model.on("", slow(0.05))
    with small_disk(lab, lab.root / ".fumehood", 120, monkeypatch) as disk:
        for spare_kib in (0, 8000):  # before there is a database
            disk.fill(spare_kib << 10)
            run = lab.run(*FLAGS)
            assert_blames_the_disk(run.returncode, run.stderr)
            disk.free()

        with lab.start_run(*FLAGS, "--concurrency", 4) as run:
            eventually(lambda: len(lab.model.requests) > 20, 200)
            family = family_of(run.pid)
            disk.fill()
            complaints = run.communicate()[1]
        assert_blames_the_disk(run.returncode, complaints)
        assert (alive(family), bool(audit(lab.output))) == ([], True)

        still_full = lab.run(*FLAGS)
        assert_blames_the_disk(still_full.returncode, still_full.stderr)

        disk.free()
        again = lab.run(*FLAGS)
        assert again.returncode == 0, again.stderr
    audit_finished(lab.output, range(300))
    assert len(lab.model.requests) <= 300 + 3 * 4
