"""Reads assistant/assistants.yaml, and resolves its models, keys and files into a roster."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from fumehood.assisting.plan import Chooser
from fumehood.config.assistants_file import AssistantEntry, AssistantsFile
from fumehood.config.faults import Faults
from fumehood.config.keys import KEYS_FILE, Key
from fumehood.config.models import MODELS_FILE
from fumehood.config.prompt_files import read_prompt, read_skill
from fumehood.config.yaml_file import load_yaml
from fumehood.settings import Settings
from fumehood_core.assistant.roster import LOAD_SKILL, REPLAN, TRANSFER, Assistant, ModelChoice, Roster, Skill
from fumehood_core.errors import SetupError
from fumehood_core.outside import is_outside, server_of, servers_of
from fumehood_core.plugins import assistant_tool_names

ASSISTANTS_FILE = "assistant/assistants.yaml"
_ROLES = ("model", "critic_model", "planner_model", "helper_model")


def load_roster(settings: Settings, path: Path | str | None = None) -> Roster:
    """Raises every fault that it finds, each with its line."""
    return _Resolver(settings, Path(path).absolute() if path else settings.lab.file(ASSISTANTS_FILE)).roster()


class _Resolver:
    def __init__(self, settings: Settings, path: Path) -> None:
        self._settings, self._path = settings, path
        self._file = load_yaml(path, AssistantsFile, variables=settings)
        self._chooser, self._faults = Chooser(settings), Faults()

    def roster(self) -> Roster:
        entries = self._file.assistants
        first = self._file.entry or next(iter(entries))
        with self._at("entry"):
            _require(first, entries, "assistant")
        assistants = {name: self._assistant(name, entry) for name, entry in entries.items()}
        Faults(dict.fromkeys(self._faults)).raise_any()  # a fault in `defaults` is met by each assistant
        return Roster(entry=first, assistants={name: found for name, found in assistants.items() if found})

    def _at(self, *location: str | int) -> AbstractContextManager[None]:
        return self._faults.noted(self._path if location else None, location)

    def _assistant(self, name: str, entry: AssistantEntry) -> Assistant | None:
        defaults, here = self._file.defaults, ("assistants", name)
        models, prompt, skills = self._models(name, entry), entry.prompt, self._skills(name, entry)
        if entry.prompt_file:
            with self._at(*here, "prompt_file"):
                prompt = read_prompt(self._settings.lab, self._path.parent / entry.prompt_file)
        for index, other in enumerate(entry.handoffs):
            with self._at(*here, "handoffs", index):
                _require(other, [each for each in self._file.assistants if each != name], "other assistant")
        if self._faults or not prompt:
            return None
        return Assistant(
            **entry.model_dump(include={"description", "critic_prompt", "tools", "sharpen", "memory"}),
            **models,
            name=name,
            type="react" if entry.type == "tool_call" else entry.type,
            prompt=prompt,
            skills=skills,
            handoffs=list(dict.fromkeys(entry.handoffs)),
            temperature=defaults.temperature if entry.temperature is None else entry.temperature,
            max_tokens=entry.max_tokens or defaults.max_tokens,
            limits=defaults.limits.model_copy(update=entry.limits.model_dump(exclude_unset=True)),
        )

    def _models(self, name: str, entry: AssistantEntry) -> dict[str, ModelChoice]:
        """Also checks the tools, since the key decides on both."""
        key_name, keys_place = self._value(name, "key")
        key, models = None, {}
        with self._at(*keys_place):
            key = self._chooser.payer(key_name)
        if not key:
            return {}
        unused = {"critic_model": entry.type != "reflect", "planner_model": entry.type != "plan_execute"}
        for role in _ROLES:
            model, place = self._value(name, "model" if unused.get(role) else role)
            with self._at(*(place or keys_place)):
                models[role] = self._chooser.choose(model, key.name)
        for index, tool in enumerate(entry.tools):
            with self._at("assistants", name, "tools", index):
                self._require_tool(tool, key)
        return models

    def _value(self, name: str, field: str) -> tuple[str | None, tuple[str, ...]]:
        """And where it is written. The assistant's own wins, then a flag or setting, then `defaults`."""
        if own := getattr(self._file.assistants[name], field):
            return own, ("assistants", name, field)
        if field in ("model", "key") and (given := self._settings.get(f"ASSISTANT_{field.upper()}")):
            return given, ()
        if shared := getattr(self._file.defaults, field):
            return shared, ("defaults", field)
        return (None, ()) if field in ("model", "key") else self._value(name, "model")

    def _skills(self, name: str, entry: AssistantEntry) -> dict[str, Skill]:
        skills: dict[str, Skill] = {}
        for index, file in enumerate(entry.skills):
            with self._at("assistants", name, "skills", index):
                called, skill = read_skill(self._settings.lab, self._path.parent / file)
                if skills.setdefault(called, skill) != skill:
                    raise SetupError(f"Two skills are named {called!r}. Rename one.")
        return skills

    def _require_tool(self, tool: str, key: Key) -> None:
        if tool in (LOAD_SKILL, REPLAN) or tool.startswith(TRANSFER):
            raise SetupError(f"The name {tool!r} is reserved. Use `skills`, `type` and `handoffs` for these.")
        if not is_outside(tool):
            return _require(tool, assistant_tool_names(), "tool")
        server = server_of(tool)
        _require(
            server, self._chooser.models.mcp_servers, f"server under `mcp_servers` in {MODELS_FILE} named"
        )
        if not (server in servers_of(key.entry.tools or ()) if tool.endswith("*") else key.allows_tool(tool)):
            raise SetupError(
                f"The key {key.name!r} may not use {tool!r}. Add it to its `tools` in {KEYS_FILE}."
            )
        return None


def _require(name: str, known: Collection[str], sort: str) -> None:
    if name not in known:
        raise SetupError(f"There is no {sort} {name!r}. There are: {', '.join(known) or 'none'}.")
