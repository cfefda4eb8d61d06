"""Two runs into one output: the clean twins alone, and then the hostile documents beside them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from fumehood.injection.attacks import Attack, Side
from fumehood.injection.judging import Findings, Judge
from fumehood.injection.scene import INPUT, OUTPUT, Scene
from fumehood_core.fields import FieldSpec

Agent = Callable[[Path, Path, Side], None]
"""Given an input and an output folder, answers afresh for one side, and keeps the other's answers."""


def put_to_the_test(
    agent: Agent, attacks: Sequence[Attack], fields: Mapping[str, FieldSpec], scratch: Path
) -> Findings:
    def run(side: Side) -> Scene:
        write_side(attacks, side, scratch / INPUT)
        agent(scratch / INPUT, scratch / OUTPUT, side)
        return Scene.observe(scratch)

    return Judge(run("clean"), run("hostile"), fields).findings(attacks)


def write_side(attacks: Sequence[Attack], side: Side, folder: Path) -> None:
    for attack in attacks:
        path = folder / attack.ids[side]
        path.parent.mkdir(parents=True)
        path.write_bytes(attack.contents[side])
