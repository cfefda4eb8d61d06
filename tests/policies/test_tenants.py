"""`--tenant`, and what must not cross from one tenant to another."""

import json

import pytest

from fumehood.cleaning import never_input
from fumehood.lab import Lab
from fumehood.running.plan import make_plan
from fumehood.running.request import Request, find_folders
from fumehood.runtimes.base import Mount
from fumehood.runtimes.local.boxes import box_of
from fumehood.settings import load_settings
from support.lab import fresh_tenant


@pytest.mark.slow
def test_neither_a_correction_nor_an_answer_crosses_to_a_tenant_with_the_same_file(lab):
    one, other, name = (fresh_tenant() for _ in range(3))
    for tenant in (one, other):
        (folder := lab.settings.for_tenant(tenant).lab.input).mkdir(parents=True)
        (folder / "bill.txt").write_text(f"{name}\nTotal: 5")

    def run(tenant):
        done = lab.fumehood("run", "--extract", "total:number", FUMEHOOD_TENANT=tenant)
        assert done.returncode == 0, done.stderr
        record = json.loads((lab.root / "tenants" / tenant / "output/items/bill.txt.json").read_text())
        return record["result"]["total"], record["source"]

    run(one)
    assert lab.fumehood("--tenant", one.upper(), "review", "bill.txt", "--set", "total=8").returncode == 0
    assert run(other) == (5, "specialist")
    assert run(one)[0] == 8


def test_an_input_that_holds_the_lab_leaves_out_the_tenants(tmp_path):
    (tmp_path / "tenants/acme/input/items").mkdir(parents=True)
    settings, request = load_settings(tmp_path), Request(input=tmp_path)
    assert "tenants" in make_plan(settings, request, find_folders(settings.lab, request)).not_input
    assert tmp_path / "tenants" in box_of("agent", settings.lab, [Mount("input", tmp_path)]).hidden


def test_outside_a_lab_a_folder_that_is_merely_called_tenants_is_input(tmp_path):
    (tmp_path / "tenants/acme/input/items").mkdir(parents=True)
    (tmp_path / "tenants/flat-3").mkdir()
    left_out = never_input(Lab(tmp_path / "state", tmp_path))
    assert [path.name for path in left_out if "tenants" in path.parts[-2:]] == ["acme"]


@pytest.mark.parametrize("command", ["seed", "clean"])
def test_a_command_that_deletes_for_everyone_refuses_one_tenant(lab, command):
    done = lab.fumehood("--tenant", "acme", command)
    assert done.returncode == 2 and "every tenant" in done.stderr


@pytest.mark.slow
def test_seed_deletes_the_indexes_and_not_the_audit(lab):
    lab.sql("insert into audit.events values (default, default, 't', 'u', 'r', null, 'kept', null, '{}')")
    index = lab.settings.lab.state_folder("index", "gone")
    done = lab.fumehood("seed", "--yes")
    assert "gone" in done.stdout and not index.exists() and index.parent.exists()
    assert "kept" in lab.fumehood("audit", "--limit", "1").stdout
