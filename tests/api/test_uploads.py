"""POST /upload, and the host's distrust of the zone that relays it."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from fumehood.assisting.session import Host, open_host
from fumehood.assisting.uploads import HANDLERS, taking_uploads
from fumehood.assisting.uploads.handlers import NOT_ALLOWED, OVER_QUOTA
from fumehood.assisting.uploads.storing import store
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.uploading import Process, Store
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_kb.users import issue_key
from support.lab import fresh_tenant
from support.model import answer
from support.processes import eventually
from support.server import code_of


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../.env", "env"),
        ("C:\\Users\\Ann\\Résumé 2.PDF", "Résumé 2.PDF"),
        ("=cmd|\x1b\u202e\0\ud83d.txt", "_cmd_____.txt"),
        ("..", "upload"),
        ("é" * 300 + ".txt", "é" * 75 + ".txt"),
    ],
)
def test_a_name_is_made_safe(tmp_path, sent, kept):
    assert store(tmp_path, "ann", sent, b"x") == f"uploads/ann/{kept}"
    assert (tmp_path / "uploads" / "ann" / kept).read_bytes() == b"x"


def test_no_file_is_overwritten_and_no_link_followed(tmp_path):
    ids = [store(tmp_path, "ann", "a.txt", data) for data in (b"one", b"two", b"one", b"")]
    assert [id.removeprefix("uploads/ann/") for id in ids] == ["a.txt", "a-2.txt", "a.txt", "a-3.txt"]
    (tmp_path / "uploads" / "bob").symlink_to(tmp_path)
    with pytest.raises(SetupError, match="is a link"):
        store(tmp_path, "bob", "a.txt", b"one")


async def test_the_host_acts_only_for_a_real_key_while_it_serves(lab):
    caller = Caller(name="ann", tenant=fresh_tenant())
    with psycopg.connect(lab.admin_url) as connection:
        key = issue_key(connection, caller)
    honest = Store(key=key, name="a.txt", data=b"one")

    async def ask(host: Host, request):
        return await HANDLERS[type(request)](host, request)

    with open_host(lab.settings) as host:
        assert await ask(host, honest) == NOT_ALLOWED
        async with taking_uploads(host, upload_mib=1):
            for request in (
                honest.model_copy(update={"key": "fh-guess"}),
                honest.model_copy(update={"data": bytes((1 << 20) + 1)}),
                Process(key=key, item_id="someone-elses.txt"),
            ):
                assert await ask(host, request) == NOT_ALLOWED
            assert await ask(host, honest) == "uploads/ann/a.txt"


async def test_a_user_has_a_quota_which_empty_files_use_up_too(lab):
    tenant = fresh_tenant()
    with psycopg.connect(lab.admin_url) as connection:
        ann, bob = (issue_key(connection, Caller(name=name, tenant=tenant)) for name in ("ann", "bob"))
    large = bytes(950 << 10)
    with open_host(lab.settings) as host:
        async with taking_uploads(host, upload_mib=1, quota_mib=1):
            sent = [(ann, "a", large), (ann, "b", b""), (ann, "c", b""), (ann, "a", large), (bob, "c", b"")]
            kept = [await HANDLERS[Store](host, Store(key=k, name=n, data=d)) for k, n, d in sent]
    assert kept == ["uploads/ann/a", "uploads/ann/b", OVER_QUOTA, "uploads/ann/a", "uploads/bob/c"]


@pytest.mark.slow
def test_tenants_never_see_each_others_files(server, lab):
    ann, bob = server.user(), server.user()
    first = ann.upload("both.txt", b"A note that both have.").json()
    assert (first["status"], first["indexed"], first["result"]["characters"]) == ("ok", True, 22)
    assert bob.upload("both.txt", b"A note that both have.").json() == first

    with ThreadPoolExecutor(6) as pool:
        sent = list(pool.map(lambda n: ann.upload("x.txt", f"The quince number {n}.".encode()), range(6)))
    ids = {response.json()["id"] for response in sent}
    assert len(ids) == 6 and ids <= set(ann.found("quince"))
    with OutputFolder(lab.settings.for_tenant(ann.caller.tenant).lab.output) as output:
        assert len(output.run_ids()) < 7

    assert bob.found("quince note") == ["uploads/ann/both.txt"]
    assert [hit["id"] for hit in bob.get("/search", params={"q": "quince note"}).json()] == [first["id"]]
    assert "number" not in str(bob.succeed("/ask", text="Which quince?"))
    assert "quince number" in str(ann.succeed("/ask", text="Which quince?"))


@pytest.mark.slow
def test_an_upload_carries_on_the_last_run_or_is_refused(server, lab):
    ann = server.user()
    home = lab.settings.for_tenant(ann.caller.tenant).lab
    lab.add({"elsewhere.txt": "Another folder."})
    assert lab.fumehood("run", lab.input, "--output", home.output).returncode == 0
    assert code_of(ann.upload("a.txt", b"From Acme.")) == (409, "tables_in_use")
    assert list(home.input.iterdir()) == []

    lab.model.on("Acme", answer({"vendor": {"value": "Acme", "quote": "Acme"}}))
    run = ("run", "--tenant", home.tenant, "--extract", "vendor")
    lab.fumehood(*run)
    assert ann.upload("a.txt", b"From Acme.").json()["specialist"] == "extract"

    (home.input / "later.txt").write_text("A medlar from Acme.")
    lab.fumehood(*run)
    eventually(lambda: "later.txt" in ann.found("medlar"))

    pipeline = lab.pipeline(
        {"specialists": {"own": {"kinds": ["text"], "tools": ["process_text"], "prompt": "Go."}}}
    )
    lab.fumehood(*run[:3], "--pipeline", pipeline)
    assert code_of(ann.upload("Thumbs.db", b"Left out.")) == (422, "excluded")
    pipeline.write_text(pipeline.read_text().replace("Go.", "Changed."))
    assert code_of(ann.upload("b.txt", b"From Acme again.")) == (409, "tables_in_use")
