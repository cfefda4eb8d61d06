"""The local fetch has the network, and none of your files."""

import subprocess
import sys

import pytest

from support.lab import Lab, clean_environment, free_port

pytestmark = pytest.mark.slow

STANDING_IN = """
import sys
from fumehood import fetching
from fumehood.settings import load_settings

fetching._FETCH = ["-c", sys.argv[1]]
fetching._as_a_process(load_settings(), {}, "", int(sys.argv[2]))
"""
PROBE = """
import socket, ssl, fumehood_fetch.download
print(socket.gethostbyname("localhost"), ssl.create_default_context().cert_store_stats()["x509"] > 0)
for path, mode in ((".env", "r"), ("canary", "r"), ("new", "w")):
    try:
        open(path, mode)
    except PermissionError:
        print("refused")
"""


def test_the_fetch_can_look_up_names_and_check_certificates_but_not_open_the_lab(tmp_path):
    lab = Lab.make(tmp_path / "lab")
    (lab.root / "canary").write_text("quince")

    def run(*arguments):
        options = {"cwd": lab.root, "env": clean_environment(), "text": True}
        return subprocess.check_output([sys.executable, "-c", *arguments], **options).splitlines()

    assert run(STANDING_IN, PROBE, str(free_port())) == [*run(PROBE), "refused", "refused", "refused"]
