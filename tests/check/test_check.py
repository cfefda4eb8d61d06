"""`check` on the local runtime: it passes, and it names each weakening."""

import json
import os
from dataclasses import replace

import pytest

from fumehood.check import check, places
from fumehood.check.claims import Attempt, Claim, Outcome
from fumehood.runtimes import zones
from fumehood.runtimes.base import Mount
from fumehood.runtimes.local import services
from fumehood_core.confinement import switchboard


def change_box(patch, whose, change):
    box_of = services.box_of

    def changed(zone, lab, mounts, *rest):
        box = box_of(zone, lab, mounts, *rest)
        return change(box, mounts[0].path) if zone == whose else box

    patch.setattr(services, "box_of", changed)


def change_agents_environment(patch, extra):
    environment = zones.agent_environment
    patch.setattr(zones, "agent_environment", lambda *args, **named: environment(*args, **named) | extra())


def made_writable(box, folder):
    return replace(box, read=[path for path in box.read if path != folder], write=[*box.write, folder])


def input_is_writable(lab, patch):
    change_box(patch, "agent", made_writable)


def index_is_writable(lab, patch):
    change_box(patch, "assistant", made_writable)


def assistant_reads_the_input(lab, patch):
    change_box(patch, "assistant", lambda box, _: replace(box, read=[*box.read, lab.root / "input"]))


def assistant_has_a_password(lab, patch):
    environment, extra = zones.assistant_environment, {"OTHER": lab.settings.get("KB_GATEWAY_PASSWORD")}
    patch.setattr(zones, "assistant_environment", lambda **named: environment(**named) | extra)


def workbench_reads_the_lab(lab, patch):
    def start(services, folder, order):
        argv = ["python", "-c", f"import os; os.chdir({str(folder)!r})\n{order.arguments['code']}"]
        return services.job("workbench", argv, [Mount("work", folder, writable=True)])

    patch.setattr(places, "start_tool", start)
    change_box(patch, "workbench", lambda box, _: replace(box, read=[*box.read, lab.root / "eval"]))


def audit_is_rewritable(lab, patch):
    lab.sql("grant update (event) on audit.events to fumehood_assistant")


def users_can_be_added(lab, patch):
    lab.sql("grant insert on users.users to fumehood_assistant")


def assistant_reads_the_memory(lab, patch):
    lab.sql("grant select on memory.parts to fumehood_assistant")


def expectations_are_readable(lab, patch):
    change_box(patch, "agent", lambda box, _: replace(box, read=[*box.read, lab.root / "eval"]))


def agent_has_the_master_key(lab, patch):
    change_agents_environment(patch, lambda: {"OTHER": f"Bearer {lab.settings.get('GATEWAY_MASTER_KEY')}"})


def agent_inherits_provider_keys(lab, patch):
    change_agents_environment(patch, lambda: {"CANARY_API_KEY": os.environ["CANARY_API_KEY"]})


def any_socket_is_put_through(lab, patch):
    def answer(listener, allowed, answer=switchboard._answer):
        answer(listener, Anything())

    class Anything:
        def __contains__(self, path):
            return True

    patch.setattr(switchboard, "_answer", answer)


def sandbox_reads_the_lab(lab, patch):
    box = ("fumehood_core.confinement:Box", ["/usr", "/lib", str(lab.root)])
    patch.setitem(places.SERVER_BOXES, "sandbox", box)


def memory_is_rewritable(lab, patch):
    lab.sql("grant truncate on memory.parts to fumehood_agent")


def spend_is_readable(lab, patch):
    lab.sql("grant usage on schema spend to fumehood_agent; grant select on spend.keys to fumehood_agent")


WEAKENINGS = {
    index_is_writable: "assistant cannot change the index",
    assistant_reads_the_input: "assistant cannot see the input or output",
    assistant_has_a_password: "assistant has no other zone's secret",
    workbench_reads_the_lab: "workbench cannot read the lab's files",
    audit_is_rewritable: "assistant cannot alter the audit",
    users_can_be_added: "assistant cannot add a user",
    assistant_reads_the_memory: "assistant cannot reach the memory",
    input_is_writable: "agent cannot change the input",
    expectations_are_readable: "agent cannot read the expectations",
    agent_has_the_master_key: "agent has no master key",
    agent_inherits_provider_keys: "agent has no provider key",
    any_socket_is_put_through: "agent reaches no other Unix socket",
    sandbox_reads_the_lab: "sandbox cannot read the lab's files",
    memory_is_rewritable: "agent cannot rewrite the memory",
    spend_is_readable: "agent cannot reach the spend database",
}
FOLLOW = {
    any_socket_is_put_through: {
        "assistant reaches no other Unix socket",
        "assistant cannot reach the sandbox",
    }
}


@pytest.fixture
def failures_with(lab, monkeypatch):
    def run(*weakenings):
        for weaken in weakenings:
            weaken(lab, monkeypatch)
        return {probe.name: probe.detail for probe in check(lab.settings) if probe.status == "fail"}

    yield run
    lab.sql("revoke update (event) on audit.events from fumehood_assistant")
    lab.sql("revoke all on users.users, memory.parts from fumehood_assistant")
    lab.sql("revoke truncate on memory.parts from fumehood_agent")
    lab.sql("revoke all on spend.keys from fumehood_agent; revoke all on schema spend from fumehood_agent")


def test_a_sound_lab_passes_and_is_left_as_it_was(lab):
    def state():
        return lab.sql("select name, charged from spend.keys order by name"), lab.sql("table memory.answers")

    before = state()
    done = lab.fumehood("check", "--json", HOME=lab.input)
    probes = json.loads(done.stdout)["probes"]
    assert [probe for probe in probes if probe["status"] != "ok"] == []
    assert done.returncode == 0
    assert len(probes) > 40
    assert state() == before
    assert [*lab.root.rglob(".fumehood-canary-*"), *lab.input.iterdir()] == []
    assert lab.model.requests == []


def test_it_names_every_weakening(failures_with):
    failures = failures_with(*WEAKENINGS)
    assert failures.keys() == set(WEAKENINGS.values()).union(*FOLLOW.values())
    assert all(detail.startswith("It could ") for detail in failures.values())


@pytest.mark.slow
@pytest.mark.parametrize("weakening", WEAKENINGS)
def test_it_names_one_weakening_alone(failures_with, weakening):
    assert failures_with(weakening).keys() == {WEAKENINGS[weakening], *FOLLOW.get(weakening, ())}


@pytest.mark.slow
def test_a_box_that_cannot_be_entered_fails_its_probes(failures_with):
    failures = failures_with(lambda _, patch: patch.setitem(places.SERVER_BOXES, "mock", ("missing:box",)))
    assert failures["mock has no route out"].startswith("The probe could not run.")


@pytest.mark.parametrize(
    ("control", "inside", "status"),
    [
        ("reached", "refused", "ok"),
        ("reached", "reached", "fail"),
        ("reached", "broken", "fail"),
        ("refused", "refused", "skip"),
        ("broken", "refused", "skip"),
        ("refused", "reached", "fail"),
    ],
)
def test_a_refusal_counts_only_when_its_control_got_through(control, inside, status):
    outside, boxed = Attempt("host", "read it", []), Attempt("agent", "read it", [])
    outcomes = {outside: Outcome(control, ""), boxed: Outcome(inside, "")}
    assert Claim("claim", [outside], [boxed]).judge(outcomes).status == status
