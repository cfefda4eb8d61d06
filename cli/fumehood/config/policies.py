"""Reads assistant/policies.yaml."""

from collections.abc import Iterator

from fumehood.config.models import load_models
from fumehood.config.yaml_file import load_yaml, place_of
from fumehood.settings import Settings
from fumehood_core.assistant.policies import POLICIES_FILE, Policies, matches
from fumehood_core.assistant.uploading import UPLOAD
from fumehood_core.errors import SetupError
from fumehood_core.outside import is_outside, server_of
from fumehood_core.plugins import assistant_tool_names


def load_policies(settings: Settings) -> Policies:
    path = settings.lab.file(POLICIES_FILE)
    policies = load_yaml(path, Policies, variables=settings)
    if not policies.model_fields_set:
        raise SetupError(f"{path} is empty. For no rules at all, write `everyone: {{}}`.")
    for location, pattern in _patterns(policies):
        tools, servers = [*assistant_tool_names(), UPLOAD], load_models(settings).mcp_servers
        if is_outside(pattern):  # which tools a server has is known only once it runs
            is_known = any(matches(server, [server_of(pattern)]) for server in servers)
        else:
            is_known = any(matches(name, [pattern]) for name in (*tools, *(f"{s}-" for s in servers)))
        if not is_known:
            known = ", ".join([*tools, *(f"{server}-*" for server in servers)])
            raise SetupError(f"{place_of(path, location)}: {pattern!r} matches no tool. There are: {known}.")
    return policies


def _patterns(policies: Policies) -> Iterator[tuple[tuple[str | int, ...], str]]:
    for level, rules in policies.levels():
        for side in sorted(rules.tools.model_fields_set):
            for index, pattern in enumerate(getattr(rules.tools, side)):
                yield (*level, "tools", side, index), pattern
