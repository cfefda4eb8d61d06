"""/ws/chat: the turns of /chat and /approvals, as they happen."""

import asyncio
import json
from contextlib import aclosing, suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError
from starlette.status import WS_1008_POLICY_VIOLATION

from fumehood_assistant.api.bodies import Decide, Say
from fumehood_assistant.api.gate import SUBPROTOCOL, Visit, Visitor
from fumehood_assistant.api.responses import failure, invalid, refusal_for
from fumehood_assistant.api.routes.chat import events_for
from fumehood_assistant.errors import Refusal

router = APIRouter()


@router.websocket("/ws/chat")
async def stream_chat(visit: Visitor, socket: WebSocket) -> None:
    await socket.accept(SUBPROTOCOL if SUBPROTOCOL in socket.scope["subprotocols"] else None)
    with visit.keys.revocation(visit.key) as revoked:
        tasks = [asyncio.create_task(_talk(visit, socket)), asyncio.create_task(revoked.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
    if revoked.is_set():
        await socket.close(WS_1008_POLICY_VIOLATION, "This key has been revoked.")


async def _talk(visit: Visit, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        while (frame := await socket.receive())["type"] == "websocket.receive":
            try:
                await visit.keys.admit(visit.key)
                body = _parse(frame.get("text") or frame.get("bytes") or "")
                async with aclosing(events_for(visit, body)) as events:
                    async for event in events:
                        await socket.send_text(event.model_dump_json())
            except WebSocketDisconnect:
                raise
            except Exception as error:
                refusal = refusal_for(error)
                await socket.send_json({"type": "error", "status": refusal.status, **failure(refusal)})


def _parse(frame: str | bytes) -> Say | Decide:
    try:
        body = json.loads(frame)
        return (Decide if isinstance(body, dict) and "decisions" in body else Say).model_validate(body)
    except ValidationError as error:
        raise invalid(error.errors()) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(422, "invalid_request", 'Send JSON, such as {"message": "Hello"}.') from error
