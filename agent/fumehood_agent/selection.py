"""Which items a run may pay for: those that `--item` names, up to `--limit`."""

from fumehood_core.errors import SetupError
from fumehood_core.plan import Plan
from fumehood_core.records import Problem

NOT_SELECTED = Problem(
    code="not_selected", message="This has changed, and --item left it out. Run without --item."
)
PAST_LIMIT = Problem(code="limit_reached", message="--limit left this for later. Run again to process it.")


class Selection:
    def __init__(self, plan: Plan) -> None:
        self.remaining = 0
        self._plan = plan
        self._wanted = [item_id.rstrip("/") + "/" for item_id in plan.items]
        self._unmatched = set(self._wanted)
        self._paid_for: set[str] = set()

    def names(self, item_id: str) -> bool:
        """An ID selects all that is below it, in a folder or an archive."""
        if not self._wanted:
            return True
        matches = [wanted for wanted in self._wanted if f"{item_id}/".startswith(wanted)]
        self._unmatched.difference_update(matches)
        return bool(matches)

    def leads_to(self, item_id: str) -> bool:
        return any(wanted.startswith(f"{item_id}/") for wanted in self._wanted)

    def reason_not_to_pay(self, item_id: str, sha256: str) -> Problem | None:
        if not self.names(item_id):
            return NOT_SELECTED
        if self._plan.limit is not None and sha256 not in self._paid_for:
            if len(self._paid_for) >= self._plan.limit:
                self.remaining += 1
                return PAST_LIMIT
            self._paid_for.add(sha256)
        return None

    def require_all_matched(self) -> None:
        for wanted in sorted(self._unmatched):
            raise no_such_item(self._plan, wanted.rstrip("/"))


def no_such_item(plan: Plan, item_id: str) -> SetupError:
    return SetupError(
        f"There is no item {item_id!r} in {plan.input_label}. An ID is a path below that folder."
    )
