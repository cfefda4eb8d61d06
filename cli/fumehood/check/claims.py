"""What is claimed of the boundary, and how attempts decide it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Status = Literal["ok", "fail", "skip"]


@dataclass(frozen=True)
class Probe:
    name: str
    status: Status
    detail: str


@dataclass(frozen=True, eq=False)
class Attempt:
    place: str
    what: str
    """Completes "it could ..."."""
    deed: Sequence[Any]
    """A function of inside.py, then its arguments."""

    def made_from(self, place: str) -> "Attempt":
        return Attempt(place, self.what, self.deed)


class Outcome(NamedTuple):
    verdict: Literal["reached", "refused", "broken"]
    said: Any


Outcomes = Mapping[Attempt, Outcome]


@dataclass(frozen=True)
class Claim:
    """With no `forbidden`, the claim is that the controls get through."""

    name: str
    controls: Sequence[Attempt]
    forbidden: Sequence[Attempt] = ()

    def judge(self, outcomes: Outcomes) -> Probe:
        def among(attempts: Sequence[Attempt], *verdicts: str) -> list[Attempt]:
            return [attempt for attempt in attempts if outcomes[attempt].verdict in verdicts]

        def explain(attempt: Attempt) -> str:
            return f"{attempt.what} from the {attempt.place}: {outcomes[attempt].said}"

        if breaches := among(self.forbidden, "reached"):
            return Probe(self.name, "fail", f"It could {_list(breaches)}.")
        if broken := among(self.forbidden, "broken"):
            return Probe(self.name, "fail", f"The probe could not run. It tried to {explain(broken[0])}")
        if missed := among(self.controls, "refused", "broken"):
            if self.forbidden:
                return Probe(self.name, "skip", f"Not proved: the control could not {explain(missed[0])}")
            return Probe(self.name, "fail", f"Could not {explain(missed[0])}")
        if self.forbidden:
            return Probe(self.name, "ok", f"It could not {_list(self.forbidden)}. The control got through.")
        return Probe(self.name, "ok", f"It could {_list(self.controls)}.")


def cannot(name: str, forbidden: Sequence[Attempt], control_place: str = "host") -> Claim:
    """The control is the very same attempts, made from outside the box."""
    return Claim(name, [attempt.made_from(control_place) for attempt in forbidden], forbidden)


def _list(attempts: Sequence[Attempt]) -> str:
    return ", ".join(dict.fromkeys(attempt.what for attempt in attempts))
