"""The tools as a person meets them: through `fumehood chat`, on the folder that was indexed."""

import json
import uuid

import pytest

from support.model import call, say

pytestmark = pytest.mark.slow


def test_an_edit_of_an_indexed_file_is_kept_only_once_approved(lab, tmp_path):
    tenant = f"t{uuid.uuid4().hex[:8]}"
    lab.add({"a.txt": "pear\napple\n"})
    assert lab.run("--index", FUMEHOOD_TENANT=tenant).returncode == 0
    worker = {"type": "react", "prompt": "Work.", "tools": ["shell", "save_file"]}
    (roster := tmp_path / "assistants.yaml").write_text(
        json.dumps({"entry": "w", "assistants": {"w": worker}})
    )
    sort, edit = "sort a.txt | paste -s -d+", {"item": "a.txt", "old": "pear", "new": "quince"}
    saves = [(call("save_file", name=name, edit_file=edit), say("Done.")) for name in ("refused", "approved")]
    lab.model.on("Sort it", call("shell", command=sort, items=["a.txt"]), *saves[0], *saves[1])
    chat = ("--tenant", tenant, "chat", "--assistants", roster, "--thread", "t")
    assert lab.fumehood(*chat, input="Sort it\nn\nSort it\n").returncode == 0
    done = lab.fumehood(*chat, input="y\n")
    assert done.returncode == 0, done.stderr
    assert "apple+pear" in json.dumps(lab.model.requests)
    assert "quince" in done.stdout + done.stderr
    saved = list(lab.settings.for_tenant(tenant).lab.output.glob("files/*"))
    assert {path.name: path.read_text() for path in saved} == {"approved": "quince\napple\n"}
