"""The mock's prose."""

import json
import re

from fumehood_mock.passages import Passage, best_line, passages_in
from fumehood_mock.wire import Json, text_of

DOES_NOT_TELL = "The files don't tell."
_REMEMBERED = re.compile(r"\(Remembered [^\n]*\n- (.*?)\)(?:\n\n|\Z)", re.DOTALL)
_STEP_RESULT = re.compile(r"^Step \d+: [^\n]*\nResult: (.*?)(?=\n\nStep \d+: |\Z)", re.MULTILINE | re.DOTALL)
_VERDICT = re.compile(r"reply with the one word (\w+)")
_SHARPENED = re.compile(r"\n\n\(In other words: (.*)\)\Z", re.DOTALL)
_ENDING = re.compile(r'\bend with:?\s+"([^"]+)"', re.IGNORECASE)
_NAME = re.compile(r"(?<=\w )[A-Z]\w+(?: [A-Z]\w+)*")
REVIEWED = "A reviewer read your draft"


def question_in(message: Json) -> str:
    """Less what the assistant has put around it."""
    text = _REMEMBERED.sub("", text_of(message))
    if sharper := _SHARPENED.search(text):
        return sharper[1]
    if text.startswith("My request has been split into steps."):
        return text.split("\n")[1]
    return text


def last_said(transcript: str) -> str:
    """The user's last words in a transcript."""
    return f"\n{transcript}".rpartition("\nUser: ")[2].partition("\nAssistant: ")[0].split("\n\n")[0].strip()


def sentence(messages: list[Json]) -> str:
    orders = text_of(messages[0]) if messages[0]["role"] == "system" else ""
    asked = next((question_in(m) for m in reversed(messages) if m["role"] == "user"), "")
    if verdict := _VERDICT.search(orders):
        draft = asked.rpartition("\nDraft: ")[2]
        faults = [f'End with "{ending}"' for ending in _ENDING.findall(orders) if ending not in draft]
        return "\n".join(faults) or verdict[1]
    if orders.startswith("Rewrite the user's last message"):
        return _sharpened(asked)
    if asked.startswith(REVIEWED):
        return "\n".join([text_of(messages[-2]), *_ENDING.findall(asked)])
    return "\n".join([_answer(messages, asked), *_ENDING.findall(_skills(messages))])


def _sharpened(transcript: str) -> str:
    """A question that names nobody is about whoever the user named last."""
    *earlier, question = map(last_said, re.split(r"\n\n(?=User: )", transcript))
    names = _NAME.findall("\n".join(earlier))
    return question if _NAME.search(question) or not names else f"{names[-1]}: {question}"


def _skills(messages: list[Json]) -> str:
    calls = [call for message in messages for call in message.get("tool_calls") or []]
    loads = {call.get("id") for call in calls if call["function"]["name"] == "load_skill"}
    return "\n".join(text_of(m) for m in messages if m["role"] == "tool" and m.get("tool_call_id") in loads)


def _answer(messages: list[Json], asked: str) -> str:
    if messages[-1]["role"] == "tool" and not _only_prepared(messages):
        return _report(text_of(messages[-1]), asked)
    if results := _STEP_RESULT.findall(asked):
        return "\n".join(results)
    return (
        recalled(messages, asked)
        or f"This is the mock model, a fake that understands nothing. You said: {asked[:200]}"
    )


def _only_prepared(messages: list[Json]) -> bool:
    """A handoff or a skill has no result to report."""
    calls: list[Json] = next((m["tool_calls"] for m in reversed(messages) if m.get("tool_calls")), [])
    return any(call["function"]["name"].startswith(("transfer_to_", "load_skill")) for call in calls)


def recalled(messages: list[Json], asked: str) -> str | None:
    notes = [found[1] for message in messages if (found := _REMEMBERED.search(text_of(message)))]
    said = [last_said(memory) for note in notes for memory in note.split("\n- ")]
    known = [Passage(0, "", memory) for memory in said if not memory.endswith("?")]
    return (
        f"I remember: {found_line[1]}" if "?" in asked and (found_line := best_line(asked, known)) else None
    )


def _report(result: str, asked: str) -> str:
    if passages := passages_in(result):
        found = best_line(asked, passages)
        return f"{found[1]} ({found[0].place})" if found else DOES_NOT_TELL
    if " | " in result or result.startswith("Files counted"):
        return f"The tool reports:\n{result[:2000]}"
    try:
        facts = ", ".join(f"{name} {value}" for name, value in json.loads(result).items())
    except (ValueError, AttributeError):
        facts = result[:200].removesuffix(".")
    return f"The tool reports {facts or 'nothing'}."
