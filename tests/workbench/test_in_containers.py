"""The same tools under Compose."""

import subprocess

import pytest

from fumehood.assisting.session import open_host
from support.containers import ContainerLab
from support.workbench import Tools

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # it may build the image


async def test_each_call_is_a_fresh_container(tmp_path, limit):
    lab = ContainerLab.make(tmp_path / "lab")
    git = ["git", "-C", lab.input, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in (["init"], ["add", "menu.txt"], ["commit", "-m", "First"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    try:
        with open_host(lab.settings) as host:
            tools = Tools(host)
            command = "ls | sort | awk '{print NR, $0}'; tar cf a.tar *; tar xf a.tar; id -u; exit 7"
            listed, user, ending = (
                await tools.use("shell", command=command, items=["menu.txt"])
            ).splitlines()
            assert (listed, ending) == ("1 menu.txt", "[Exit code 7.]") and user != "0"
            assert "Crème" in await tools.use("read_file", item="menu.txt")
            assert "A: First" in await tools.use("git_history")
            assert "readme.txt" in await tools.use("archive", action="list", items=["bundle.zip"])
            await tools.use("save_file", name="a.jpg", convert_image={"item": "chart.png", "format": "jpeg"})
            assert tools.saved("a.jpg").startswith(b"\xff\xd8")
            limit(processes=8)
            assert "8 processes" in await tools.use(
                "shell", command="for n in {1..12}; do sleep 9 & done; wait"
            )
            assert "bytes of output" in await tools.use("shell", command="seq 100000; sleep 9")
            deep = "import os, time\nfor _ in range(1100): os.mkdir('deep'); os.chdir('deep')\ntime.sleep(3)"
            assert "Stopped" in await tools.use("python", code=deep)
            assert tools.leftovers() == []
            assert lab.project.listed("ps", "--all", shape="{{.Names}}") == []
    finally:
        lab.erase()
