"""Each page's `sh` fences, run in order, in a lab on the mock. CONTRIBUTING.md has the rules."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from contextlib import suppress
from pathlib import Path

import pytest

from support.lab import Lab, clean_environment, free_port
from support.manual import CHECKOUT, PAGES, fences, name_of

pytestmark = pytest.mark.slow

KEPT = (".fumehood", ".venv")
EXPECTED_FAILURE = re.compile(r"^(.*?) +# exits with (\d+)$", re.MULTILINE)
PREAMBLE = """
. .venv/bin/activate
make() {
    # .ci/run runs `make test` itself, and the lab's .venv needs no installing.
    [ "$*" = test ] || command make --assume-old=.venv/bin/fumehood "$@"
}
set -euxo pipefail
"""


@pytest.fixture(scope="module")
def like_a_checkout(tmp_path_factory):
    """A running lab with the Makefile and the examples, and a copy of it as it began."""
    folder = tmp_path_factory.mktemp("docs")
    lab = Lab.make(folder / "lab")
    shutil.copy(CHECKOUT / "Makefile", lab.root)
    shutil.copytree(CHECKOUT / "examples", lab.root / "examples")
    # An environment of its own, so that no page can change the real one.
    venv.create(lab.root / ".venv")
    (lab.root / ".venv/bin/fumehood").symlink_to(Path(sys.executable).with_name("fumehood"))
    try:
        started = lab.fumehood("up")
        assert started.returncode == 0, started.stderr
        shutil.copytree(lab.root, folder / "new", ignore=shutil.ignore_patterns(*KEPT))
        yield lab, folder / "new"
    finally:
        lab.fumehood("down")


@pytest.fixture
def fresh_lab(like_a_checkout):
    """No page finds another's files, answers or index. The services stay, which saves a start for each."""
    lab, new = like_a_checkout
    for path in lab.root.iterdir():
        if path.name not in KEPT:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(new, lab.root, dirs_exist_ok=True)
    emptied = lab.fumehood("seed", "--yes")
    assert emptied.returncode == 0, emptied.stderr
    return lab


def follow(page, lab):
    """The exit code of the first command that fails, or 0; and all that was typed and printed."""
    api_port = free_port()
    script = EXPECTED_FAILURE.sub(r"status=0; \1 || status=$?; [ $status = \2 ]", "".join(fences(page, "sh")))
    # The default ports may be another program's.
    script = script.replace(":4000", f":{lab.settings.gateway_port}").replace(":8000", f":{api_port}")
    with tempfile.TemporaryFile("w+") as printed:
        shell = subprocess.Popen(
            ["bash", "-c", PREAMBLE + script],
            cwd=lab.root,
            env=clean_environment(API_PORT=api_port),
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=printed,
            start_new_session=True,
        )
        try:
            shell.wait()
        finally:
            with suppress(ProcessLookupError):  # a page that fails may leave a server in the background
                os.killpg(shell.pid, signal.SIGTERM)
        printed.seek(0)
        return shell.returncode, printed.read()


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "sh")], ids=name_of)
def test_the_commands_work_as_typed(page, fresh_lab):
    status, printed = follow(page, fresh_lab)
    assert status == 0, printed


@pytest.mark.parametrize(
    ("command", "works"),
    [
        ("fumehood mode", True),
        ("fumehood run --wet-run", False),
        ("fumehood run nowhere | cat", False),
        ("make trace ARGS=nothing.txt", False),
        ("fumehood run nowhere    # exits with 2", True),
        ("fumehood run nowhere    # exits with 1", False),
        ("fumehood mode    # exits with 2", False),
    ],
)
def test_a_broken_command_fails_its_page(command, works, like_a_checkout, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\n{command}\n```\n\n```console\nfalse\n```\n\n```sh\necho The end\n```\n")
    status, printed = follow(page, like_a_checkout[0])
    assert (status == 0, "The end" in printed) == (works, works), printed
