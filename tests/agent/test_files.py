"""Every file gets its row, whatever it is and whatever it is called."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from fumehood_core.ids import record_path
from support.made_files import mail, png, zipped
from support.model import usual

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
TOTALS = ("--extract", "total:number")


def test_any_name_gets_a_record_inside_the_output(lab):
    names = ["with space", "é", "line\nbreak", "\x1b[2Jescape", ".dot", "-dash", "n" * 255, "a", "a.json/b"]
    lab.add({name: "x" * (number + 1) for number, name in enumerate([*names, os.fsdecode(b"caf\xe9")])})

    run = lab.run()

    ids = [*names, r"caf\xe9"]
    assert {id: record.result["characters"] for id, record in run.records.items()} == {
        id: number + 1 for number, id in enumerate(ids)
    }
    assert [json.loads((lab.output / record_path(id)).read_bytes())["id"] for id in ids] == ids
    assert "\x1b" not in run.stdout + run.stderr
    assert run.returncode == 0


def test_what_is_not_a_readable_file_is_reported_and_never_followed(lab, tmp_path):
    (tmp_path / "secret").write_text("Total: 666")
    lab.add(
        {
            "fine": "Total: 1",
            "locked": "Total: 2",
            "shut/inner": "Total: 3",
            ".git/config": "",
            "x/.git/y": "",
        }
    )
    (lab.input / "out").symlink_to(tmp_path / "secret")
    (lab.input / "loop").symlink_to(lab.input)
    os.mkfifo(lab.input / "pipe")
    (lab.input / "locked").chmod(0)
    (lab.input / "shut").chmod(0)
    with (lab.input / "huge").open("wb") as huge:
        huge.truncate(513 << 20)

    run = lab.run(*TOTALS)

    (lab.input / "shut").chmod(0o700)
    assert run.statuses == {
        "fine": "ok",
        "huge": "file_too_large",
        "locked": "unreadable",
        "loop": "skipped",
        "out": "skipped",
        "pipe": "skipped",
        "shut": "unreadable",
    }
    assert "666" not in str(lab.model.requests)
    assert (run.returncode, run.summary.excluded) == (1, 2)


def test_a_file_that_changes_or_vanishes_mid_run_gets_no_result(lab):
    lab.add({"changes": "one", "stays": "stays", "vanishes": "gone"})

    async def meddle(model, request):  # after hashing, and before the tool reads the files
        (lab.input / "changes").write_text("two")
        (lab.input / "vanishes").unlink()
        return await usual()(model, request)

    lab.model.on("", meddle, usual())

    assert lab.run().statuses == {"changes": "file_changed", "stays": "ok", "vanishes": "file_changed"}
    assert lab.sql("select sha256 from memory.answers") == [(hashlib.sha256(b"stays").hexdigest(),)]


def test_the_output_follows_the_folder(lab):
    lab.output = lab.input / "results"
    lab.add({"edited": "Total: 11", "old/deleted": "Total: 22", "same": "Total: 33"})
    lab.run(*TOTALS, "--keep-text")
    assert (lab.output / "text/edited.txt").read_text() == "Total: 11"
    before = (lab.input / "edited").stat()
    lab.add({"edited": "Total: 99"})
    os.utime(lab.input / "edited", ns=(before.st_atime_ns, before.st_mtime_ns))
    (lab.input / "old/deleted").unlink()
    (lab.output / "items/notes.json").write_text('{"mine": true}')

    run = lab.run(*TOTALS)

    assert {id: (record.source, record.result["total"]) for id, record in run.records.items()} == {
        "edited": ("specialist", 99),
        "same": ("memory", 33),
    }
    assert sorted(os.listdir(lab.output / "items")) == ["edited.json", "notes.json", "same.json"]
    assert os.listdir(lab.output / "text") == ["same.txt"]


def test_item_and_limit_never_shrink_the_tables(lab):
    lab.add({name: f"Total: {number}" for number, name in enumerate("abcd", 1)})

    limited = lab.run(*TOTALS, "--limit", 2)
    assert limited.statuses == {"a": "ok", "b": "ok", "c": "skipped", "d": "skipped"}
    assert (limited.returncode, limited.summary.remaining, len(lab.model.requests)) == (0, 2, 2)

    chosen = lab.run(*TOTALS, "--item", "d", "--item", "a", "--refresh")
    assert chosen.sources == {"a": "specialist", "b": "memory", "c": None, "d": "specialist"}
    assert len(lab.model.requests) == 4

    mistyped = lab.run(*TOTALS, "--item", "e")
    assert (mistyped.returncode, list(mistyped.records)) == (2, list("abcd"))
    assert "'e'" in mistyped.stderr


def test_members_are_items_with_numbers_for_names(lab):
    inner = zipped({"deep.txt": "same bytes"})
    lab.add({"box": zipped({"../../x": png(), "inner.zip": inner}), "copy": "same bytes"})
    lab.add({"letter": mail("Hello", {"../../y": b"attached"})})

    first = lab.run()
    assert {id: (r.status, r.kind, r.parent, r.name, r.duplicate_of) for id, r in first.records.items()} == {
        "box": ("ok", "archive", None, None, None),
        "box/1": ("ok", "image", "box", "../../x", None),
        "box/2": ("ok", "archive", "box", "inner.zip", None),
        "box/2/1": ("ok", "text", "box/2", "deep.txt", None),
        "copy": ("ok", "text", None, None, "box/2/1"),
        "letter": ("ok", "email", None, None, None),
        "letter/1": ("ok", "text", "letter", "../../y", None),
    }
    assert not [path for path in lab.output.parent.rglob("*") if path.stem in ("x", "y")]

    lab.sql("delete from memory.answers where specialist = 'image'")
    again = lab.run()
    assert [id for id, source in again.sources.items() if source == "specialist"] == ["box/1"]
    assert again.records["box/1"].result == first.records["box/1"].result


def test_the_limits_on_unpacking_hold_across_levels(lab):
    nested = b"core"
    for _ in range(4):
        nested = zipped({"next": nested})
    wide = zipped({f"{half}.zip": zipped({f"{n}": f"{half}{n}" for n in range(3)}) for half in "ab"})
    lab.add({"nested": nested, "wide": wide, "bomb": zipped({"zeros": bytes(30 << 20)})})
    pipeline = {
        "specialists": {"any": {"kinds": ["text", "archive"], "tools": ["process_binary"], "prompt": "Go."}},
        "limits": {"members": 6, "unpacked_mib": 1},
    }

    run = lab.run("--pipeline", lab.pipeline(pipeline))

    failed = {id: record.error.message for id, record in run.records.items() if record.status == "error"}
    assert list(failed) == ["bomb", "nested/1/1/1", "wide/2"]
    for message, limit in zip(failed.values(), ["unpacked_mib", "levels", "members"], strict=True):
        assert f"limits.{limit}" in message


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the public corpus is absent")
def test_the_corpus_under_meaningless_names(lab):
    truth = {
        f"q{n:03}": entry for n, entry in enumerate(json.loads((CORPUS / "truth.json").read_text()).items())
    }
    lab.add({id: (CORPUS / "items" / name).read_bytes() for id, (name, _) in truth.items()})

    run = lab.run()

    for id, (name, known) in truth.items():
        record = run.records[id]
        assert (record.kind, record.status) == (
            known["kind"],
            "error" if known.get("needs_password") else "ok",
        ), name
        for key in known.keys() & {"width", "height", "frames", "pages", "characters"}:
            assert record.result[key] == known[key], (name, key)
    assert list(run.summary.statuses.items()).count(("error", 1)) == 1
    requests = json.dumps(lab.model.requests, ensure_ascii=False)
    phrases = [
        phrase for _, known in truth.values() for phrase in known.get("must_contain", []) if len(phrase) > 5
    ]
    assert not [secret for secret in [*truth, *phrases] if secret in requests]
