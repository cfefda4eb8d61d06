"""What a model is offered besides its tools: skills, handoffs and a new plan. None reads a file or acts."""

from typing import Any

from fumehood_assistant.chat.job import Job, open_exits
from fumehood_assistant.chat.sitting import Sitting
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.roster import LOAD_SKILL, REPLAN, TRANSFER, Assistant

Json = dict[str, Any]


async def offers(sitting: Sitting, assistant: Assistant, job: Job) -> list[Json]:
    """In OpenAI's shape."""
    tools = await sitting.tools(assistant) if job["tools"] else {}
    skills = [_skills(assistant)] if assistant.skills else []
    return [
        *map(_tool, tools.values()),
        *skills,
        *(_exit(sitting, name) for name in open_exits(job, assistant)),
    ]


def load_skill(sitting: Sitting, assistant: Assistant, arguments: Json) -> str:
    if (name := str(arguments.get("name"))) not in assistant.skills:
        return f"Error: there is no such skill. There are: {', '.join(assistant.skills)}."
    sitting.show(assistant.name, "tool", f"{LOAD_SKILL} {name}")
    return assistant.skills[name].text


def _tool(tool: Tool) -> Json:
    schema = tool.arguments if isinstance(tool.arguments, dict) else tool.arguments.model_json_schema()
    return _function(tool.name, tool.description, schema)


def _skills(assistant: Assistant) -> Json:
    listed = "".join(f"\n- {name}: {skill.description}" for name, skill in assistant.skills.items())
    name = {"type": "string", "enum": list(assistant.skills)}
    return _function(
        LOAD_SKILL,
        f"Loads your instructions for one sort of task. Call it before you start such a task.{listed}",
        {"properties": {"name": name}, "required": ["name"]},
    )


def _exit(sitting: Sitting, name: str) -> Json:
    if name == REPLAN:
        return _function(
            name, "Plans more steps. Call it only if the results so far cannot give the answer.", {}
        )
    other = sitting.assistants[name.removeprefix(TRANSFER)]
    return _function(name, f"Hands the conversation to the assistant {other.name}. {other.description}", {})


def _function(name: str, description: str, schema: Json) -> Json:
    parameters = {"type": "object", "properties": {}, **schema}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }
