"""`index`, `run --index` and `search`, as a user runs them, in the real boxes."""

import json
import shutil
import time
from functools import partial

import pytest

from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import open_assistant, open_host, operator
from fumehood_core.assistant.searching import Query, Search
from support.lab import fresh_tenant
from support.made_files import zipped
from support.model import answer


@pytest.fixture
def tenant():
    return fresh_tenant()


@pytest.fixture
def fumehood(lab, tenant):
    def run(*arguments, status=0, **variables):
        done = lab.fumehood(*arguments, "--tenant", tenant, **variables)
        assert done.returncode == status, done.stderr
        return done

    return run


def found(fumehood, *arguments):
    return [hit["id"] for hit in json.loads(fumehood("search", "--json", *arguments).stdout)]


def test_a_folder_is_indexed_and_searched_without_a_run(lab, fumehood):
    page = "<html><body><p>Visible tariff</p><p hidden>concealed tariff</p></body></html>"
    lab.add({"page.html": page, "box.zip": zipped({"x.txt": "packed tariff"}), "noise": bytes(range(256))})
    indexed = fumehood("index", lab.input, "--output", lab.output)
    assert "2: 2 embedded" in indexed.stdout
    assert "1 with no text: noise" in indexed.stdout
    searched = fumehood("search", "packed concealed tariff", "--json")
    assert [hit | {"score": 0} for hit in json.loads(searched.stdout)] == [
        {"id": "box.zip/1", "page": None, "text": "packed tariff", "score": 0},
        {"id": "page.html", "page": None, "text": "Visible tariff", "score": 0},
    ]
    assert "a fake" in searched.stderr
    assert not lab.model.requests
    assert not lab.output.exists()


@pytest.mark.slow
def test_the_index_follows_the_folder_the_records_and_a_review(lab, fumehood, tenant):
    assert "`fumehood index`" in fumehood("search", "bill", status=2).stderr
    lab.add({"a.txt": "Acme bill, total 500", "b.txt": "Hooli bill, total 20", "c.txt": "Zqxj bill, total 7"})
    for total in (500, 20, 7):
        lab.model.on(f"total {total}", answer({"total": total}))
    run = partial(fumehood, "run", lab.input, "--output", lab.output, "--extract", "total:number")
    assert "3: 3 embedded" in run("--index").stdout
    assert found(fumehood, "bill", "--where", "total > 100", "--kind", "Text") == ["a.txt"]

    tables = (lab.output / "results.jsonl").stat()
    summary = json.loads((lab.output / "run.json").read_text())
    (lab.output / "run.json").write_text(json.dumps(summary | {"input": str(lab.root)}))
    (lab.input / "a.txt").rename(lab.input / "moved.txt")
    (lab.input / "c.txt").unlink()
    lab.add({"b.txt": "Hooli bill, total 900"})
    assert "2: 1 embedded, 2 removed" in fumehood("index").stdout
    assert (lab.output / "results.jsonl").stat().st_mtime_ns == tables.st_mtime_ns
    assert found(fumehood, "bill", "--where", "total>0") == ["moved.txt"]
    kept = [
        path for name in ("index", "indexing") for path in (lab.root / ".fumehood" / name / tenant).rglob("*")
    ]
    assert not [path for path in kept if path.is_file() and b"zqxj" in path.read_bytes().lower()]

    lab.model.on("total 900", answer({"total": 900}))
    run()
    assert found(fumehood, "bill", "--where", "total>600") == ["b.txt"]
    assert lab.fumehood("review", "b.txt", "--set", "total=9", "--output", lab.output).returncode == 0
    assert found(fumehood, "bill", "--where", "total=9") == ["b.txt"]


@pytest.mark.slow
def test_indexers_take_turns_and_a_search_notices_a_deleted_file(lab, fumehood, tenant):
    lab.add({"a.txt": "red \x1b[31mapple", "b.txt": "green apple", "left.out": "red apple"})
    pipeline = lab.pipeline((lab.root / "agent" / "pipeline.yaml").read_text() + "exclude: ['*.out']\n")
    both = [lab.start("index", lab.input, "--pipeline", pipeline, "--tenant", tenant) for _ in range(2)]
    assert sorted("2 embedded" in process.communicate()[0] for process in both) == [False, True]
    assert [process.returncode for process in both] == [0, 0]
    (lab.input / "b.txt").unlink()
    shown = fumehood("search", "red", "apple").stdout
    assert shown.splitlines() == ["a.txt  (1.00)", "    red \\x1b[31mapple"]
    shutil.rmtree(lab.input)
    assert "out of date. There is no input folder" in fumehood("search", "red").stderr


@pytest.mark.slow
def test_a_killed_update_is_usable_and_goes_on(lab, fumehood, tenant):
    lab.add({f"{n:02}.md": "".join(f"# Part {n}x{part}\ntext\n" for part in range(200)) for n in range(40)})
    with lab.start("index", lab.input, "--tenant", tenant) as process:
        state = lab.root / ".fumehood" / "index" / tenant / "state.json"
        while not state.exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    resumed = fumehood("index", lab.input).stdout
    assert "8,000: " in resumed
    assert "8,000 embedded" not in resumed
    assert found(fumehood, "39x199", "-n", "1") == ["39.md"]


@pytest.mark.slow
async def test_a_reader_in_its_box_sees_an_update_without_a_restart(lab, fumehood, tenant):
    settings = lab.settings.for_tenant(tenant)
    request = Search(caller=operator(settings), query=Query(text="apple"))
    with open_host(settings) as host:
        async with open_assistant(host, make_plan(settings)) as reader:
            for name in ("first", "second"):
                shutil.rmtree(lab.input)
                lab.add({name: f"the {name} apple"})
                fumehood("index", lab.input)
                assert [hit.id for hit in await reader.call(request)] == [name]
