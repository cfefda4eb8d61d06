"""What became of each call to a tool that acts. It is kept until the turn ends, to outlast a crash."""

from dataclasses import dataclass
from typing import Literal

from fumehood_assistant.chat.threads import Thread
from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.chat import Approval

MAY_HAVE_RUN = "It was cut short, and may or may not have taken effect. Check before trying it again."
NOT_RUN = "It was not run: the user sent a new message first."


@dataclass(frozen=True)
class Action:
    call: Approval
    state: Literal["waiting", "decided", "started", "done"]
    result: str | None

    @property
    def outcome(self) -> str:
        if self.result is not None:
            return self.result
        return MAY_HAVE_RUN if self.state == "started" else NOT_RUN


async def list_actions(thread: Thread) -> list[Action]:
    rows = await thread.sql("select * from chat.actions where thread = %(key)s order by number")
    return [Action(Approval.model_validate_json(row["call"]), row["state"], row["result"]) for row in rows]


async def wait(thread: Thread, call: Approval, interrupt: str) -> bool:
    """False if it was waiting already."""
    return await _enter(thread, call, "waiting", interrupt)


async def has_waited(thread: Thread, call: Approval) -> bool:
    query = "select id from chat.actions where thread = %(key)s and id = %(id)s and interrupt is not null"
    return bool(await thread.sql(query, id=call.id))


async def start(thread: Thread, call: Approval) -> bool:
    """False if it was started before."""
    return await _enter(thread, call, "started")


async def _enter(thread: Thread, call: Approval, state: str, interrupt: str | None = None) -> bool:
    rows = await thread.sql(
        "insert into chat.actions (thread, id, call, state, interrupt)"
        " values (%(key)s, %(id)s, %(call)s, %(state)s, %(interrupt)s)"
        " on conflict (thread, id) do update set state = excluded.state"
        " where actions.state = 'decided' and actions.call = excluded.call returning id",
        id=call.id,
        call=call.model_dump_json(),
        state=state,
        interrupt=interrupt,
    )
    return bool(rows)


async def waiting_calls(thread: Thread, ids: list[str]) -> list[Approval]:
    waiting = {call.id: call for call in await thread.approvals()}
    if not ids or not waiting.keys() >= set(ids):
        gone = "No such approval waits in this thread. Each is answered once, and a new message ends it."
        raise Refusal(409, "approval_not_pending", gone)
    return [waiting[id] for id in ids]


async def stop_waiting(thread: Thread, ids: list[str]) -> dict[str, str]:
    """Returns LangGraph's interrupt for each."""
    rows = await thread.sql(
        "update chat.actions set state = 'decided' where thread = %(key)s and id = any(%(ids)s)"
        " and state = 'waiting' returning id, interrupt",
        ids=ids,
    )
    return {row["id"]: row["interrupt"] for row in rows}


async def finish(thread: Thread, call: Approval, result: str) -> None:
    await thread.sql(
        "update chat.actions set state = 'done', result = %(result)s where thread = %(key)s and id = %(id)s",
        id=call.id,
        result=result,
    )
