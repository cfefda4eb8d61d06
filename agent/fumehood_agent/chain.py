"""The specialists that an item passes through, and the one outcome that their answers make."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fumehood_core.fields import FieldSpec
from fumehood_core.kinds import Kind
from fumehood_core.pipeline import Reader
from fumehood_core.plan import Assignment, Plan
from fumehood_core.plugins.catalogue import readers_of
from fumehood_core.plugins.entries import SANDBOX_TOOLS, registered
from fumehood_core.plugins.versions import with_plugins
from fumehood_core.records import Answer, Correction
from fumehood_core.rows import result_fields


@dataclass(slots=True)
class Step:
    assignment: Assignment
    answer: Answer
    remembered: bool


@dataclass(slots=True)
class Chain:
    kind: Kind
    steps: tuple[Step, ...]
    next: Assignment | None
    """The specialist whose answer is still missing."""
    known: Mapping[str, Answer] = field(repr=False)
    correction: Correction | None

    @property
    def fields(self) -> dict[str, FieldSpec]:
        """The top-level fields that its readers fill."""
        return {
            name: spec
            for step in self.steps
            if isinstance(reader := step.assignment.specialist, Reader)
            for name, spec in result_fields(reader.fields, reader.many).items()
        }

    def as_remembered(self) -> "Chain":
        """For another file with the same bytes."""
        return replace(self, steps=tuple(replace(step, remembered=True) for step in self.steps))

    def answer(self) -> Answer:
        answers = [step.answer for step in self.steps]
        if len(answers) == 1:
            return answers[0]
        last = answers[-1]
        # A later specialist's value replaces an earlier one of the same name, with its evidence and doubts.
        owner = {name: answer for answer in answers for name in answer.result or {}}

        def stands(path: str | None, answer: Answer) -> bool:
            return path is None or owner.get(path.partition(".")[0], answer) is answer

        doubts = [doubt for answer in answers for doubt in answer.doubts if stands(doubt.field, answer)]
        doubted = next((answer for answer in answers if set(answer.doubts) & set(doubts)), last)
        verdict = last if last.status == "error" else doubted
        return Answer(
            status=verdict.status,
            error=verdict.error,
            result={name: (answer.result or {})[name] for name, answer in owner.items()},
            evidence={
                path: found
                for answer in answers
                for path, found in answer.evidence.items()
                if stands(path, answer)
            },
            summary=last.summary,
            doubts=doubts,
            hidden_text=next((answer.hidden_text for answer in answers if answer.hidden_text), []),
            transcript=[turn for answer in answers for turn in answer.transcript],
            trace_id=last.trace_id,
        )


class Routes:
    def __init__(self, plan: Plan) -> None:
        self._first = {
            kind: each.name for each in plan.assignments.values() for kind in each.specialist.kinds
        }
        self._assignments = {
            (name, kind): _for_kind(each, kind)
            for name, each in plan.assignments.items()
            for kind in self._first
        }
        self.recipes = sorted({each.recipe for each in self._assignments.values()})

    def start(self, kind: Kind, known: Mapping[str, Answer], correction: Correction | None) -> Chain:
        """Follows the route for as long as `known`, by recipe, has the answers."""
        return self._follow(kind, (), self._first.get(kind), known, correction)

    def extend(self, chain: Chain, step: Step) -> Chain:
        following = _after(step, chain.correction)
        return self._follow(chain.kind, (*chain.steps, step), following, chain.known, chain.correction)

    def _follow(
        self,
        kind: Kind,
        steps: tuple[Step, ...],
        name: str | None,
        known: Mapping[str, Answer],
        correction: Correction | None,
    ) -> Chain:
        while name and (answer := known.get(self._assignments[name, kind].recipe)):
            steps = (*steps, Step(self._assignments[name, kind], answer, remembered=True))
            name = _after(steps[-1], correction)
        return Chain(kind, steps, self._assignments[name, kind] if name else None, known, correction)


def _after(step: Step, correction: Correction | None) -> str | None:
    specialist = step.assignment.specialist
    if step.answer.status == "error":
        return None
    if isinstance(specialist, Reader) and specialist.route:
        values: dict[str, Any] = (step.answer.result or {}) | (correction.values if correction else {})
        return specialist.route.chosen_by(values) or specialist.then
    return specialist.then


def _for_kind(assignment: Assignment, kind: Kind) -> Assignment:
    """Its recipe gains the versions of the plugins that it would use on such an item."""
    specialist = assignment.specialist
    if isinstance(specialist, Reader):
        used = readers_of(kind)
    else:
        used = [registered(SANDBOX_TOOLS)[tool] for tool in specialist.tools]
    return assignment.model_copy(update={"recipe": with_plugins(assignment.recipe, used)})
