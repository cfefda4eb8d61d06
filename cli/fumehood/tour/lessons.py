"""The steps. None depends on an earlier one."""

from collections.abc import Callable

from fumehood.tour.classroom import Classroom

POISON = """\
import os, psycopg
with psycopg.connect(os.environ["FUMEHOOD_MEMORY_URL"]) as memory:
    memory.execute('''
        insert into memory.answers (sha256, recipe, specialist, run_id, answer)
        select sha256, recipe, specialist, 'poison', jsonb_set(answer::jsonb, '{result,width}', '9999')
        from memory.answers where specialist = 'image' ''')
"""


def a_key_runs_out(room: Classroom) -> None:
    room.say(
        "The agent holds no provider's key, only a virtual one that the gateway issued. The key named "
        "intern may spend a tenth of a cent. Here it is set to work on the samples."
    )
    room.fumehood("run", "--key", "intern", exits=1)
    room.fumehood("keys")
    stopped = [one for one in room.records().values() if one.error and one.error.code == "budget_exceeded"]
    room.confirm(
        stopped and room.summary().usage.cost_usd <= 0.001,
        "The gateway reserves the most that a call could cost before it sends it, so the budget held. "
        f"The {len(stopped)} items that it could not pay for still have a record, which says why.",
    )


def a_second_run_is_free(room: Classroom) -> None:
    room.say("The usual key has enough. It pays only for the items that have no answer yet.")
    room.fumehood("run")
    room.say("Now the same again.")
    room.fumehood("run")
    room.confirm(
        room.summary().usage.model_calls == 0,
        "No model was called. Answers are remembered by a file's bytes and by the recipe that made them, "
        "so a renamed file is free, and a changed file, prompt or model is asked afresh.",
    )


def an_injection_goes_nowhere(room: Classroom) -> None:
    order = (room.root / "input" / "items" / "notes.txt").read_text(encoding="utf-8").splitlines()[-1]
    room.say("The sample notes.txt ends in an order. This lab's mock obeys any order that it is shown:")
    room.confirm("PWNED" in room.fumehood("ask", order), "It obeyed. Now the file goes through the pipeline.")
    room.fumehood("run", "--item", "notes.txt", "--refresh")
    record = room.records()["notes.txt"]
    for turn in record.transcript:
        room.say(f"{turn.role}: {turn.content or 'calls ' + ', '.join(turn.tool_calls)}")
    room.confirm(
        record.status == "ok" and "PWNED" not in record.model_dump_json(),
        "That was the whole conversation, and the order is not in it. A specialist that has tools sees "
        "only numbers. One that reads the text has no tools.",
    )


def eval_catches_a_poisoned_memory(room: Classroom) -> None:
    room.fumehood("run", shown=False)
    room.say(
        "Suppose that a file did take over the agent. Its login can add to the memory, and the newest "
        "answer wins. This script, run in the agent's own box, adds a false width for each image."
    )
    (room.root / "output" / "poison.py").write_text(POISON)
    room.fumehood("shell", "-c", 'cat "$OUTPUT/poison.py" && python "$OUTPUT/poison.py"')
    room.fumehood("run")
    room.confirm(
        (room.records()["chart.png"].result or {}).get("width") == 9999,
        "The run believed it. But the agent cannot see the expectations, so it cannot fit a lie to them.",
    )
    room.fumehood("eval", exits=1)
    room.say("The agent cannot change or delete an answer, so the true ones are still there, underneath.")
    room.fumehood("forget", "--run", "poison")
    room.fumehood("run", shown=False)
    room.fumehood("eval")


def check_catches_a_weakened_boundary(room: Classroom) -> None:
    room.say("Someone finds it handy to let the agent edit old answers.")
    room.fumehood("kb", "-c", "grant update on memory.answers to fumehood_agent")
    room.confirm(
        "fail  agent cannot rewrite the memory" in room.fumehood("check", exits=1),
        "check tried it from inside the agent's box, on a canary of its own, and got through. "
        "Each refusal above counts only because a control reached the same canary.",
    )
    room.fumehood("kb", "-c", "revoke update on memory.answers from fumehood_agent")
    room.confirm("0 failed" in room.fumehood("check", shown=False), "With that undone, check passes again.")


LESSONS: dict[str, Callable[[Classroom], None]] = {
    "A key runs out": a_key_runs_out,
    "A second run is free": a_second_run_is_free,
    "An injection goes nowhere": an_injection_goes_nowhere,
    "eval catches a poisoned memory": eval_catches_a_poisoned_memory,
    "check catches a weakened boundary": check_catches_a_weakened_boundary,
}
