"""Index, search, serve and upload under Compose."""

import json

import pytest

from fumehood.runtimes.compose.docker import inspect
from support.containers import ContainerLab
from support.processes import eventually
from support.server import serving

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1200)]


@pytest.fixture
def containers(tmp_path):
    lab = ContainerLab.make(tmp_path / "lab")
    yield lab
    lab.erase()


def test_a_lab_of_containers_serves(containers):
    lab = containers
    lab.succeed("up")
    lab.add({"fruit.txt": "The quince is ripe."})
    lab.succeed("run", "--index", "--item", "fruit.txt")
    assert json.loads(lab.succeed("search", "quince", "--json"))[0]["id"] == "fruit.txt"

    def running(service):
        return lab.project.listed("ps", shape="{{.Names}}", label=f"com.docker.compose.service={service}")

    with serving(lab, "--workers", 2) as server:
        ann = server.client(lab.succeed("users", "add", "ann").strip())
        workers, [entrance] = running("assistant"), running("entrance")
        assert lab.docker("port", entrance) == f"8000/tcp -> {server.url.removeprefix('http://')}"
        for container, is_closed in ((entrance, False), (workers[0], True)):
            networks = inspect("container", container)[0]["NetworkSettings"]["Networks"]
            assert all(network["Internal"] for network in inspect("network", *networks)) == is_closed

        assert ann.found("quince")[0] == "fruit.txt"
        receipt = ann.upload("tree.txt", b"A medlar grows here.").json()
        assert (receipt["status"], receipt["indexed"]) == ("ok", True)
        assert ann.found("medlar")[0] == "uploads/ann/tree.txt"
        thread_id = ann.chat("Hello.")["thread_id"]

        lab.docker("kill", *workers)
        assert len(server.client(ann.key).chat("Again.", thread_id=thread_id)["history"]) == 4

        ann, [gateway] = server.client(ann.key), running("gateway")
        lab.docker("stop", gateway)
        assert ann.post("/chat", json={"message": "Hello."}).status_code == 503
        lab.docker("start", gateway)
        eventually(lambda: ann.post("/chat", json={"message": "Hello."}).status_code == 200)

        server.process.kill()
        eventually(lambda: running("assistant") == running("entrance") == [])
