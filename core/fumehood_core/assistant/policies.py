"""assistant/policies.yaml: what each tenant and role may do. Every level adds rules, and none lifts one."""

import difflib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from fumehood_core.assistant.callers import ADMIN, DEFAULT_ROLE, Caller
from fumehood_core.assistant.conditions import Condition
from fumehood_core.errors import SetupError
from fumehood_core.fields import Misfit, PersonalData
from fumehood_core.folding import folded_words
from fumehood_core.shapes import Closed, Limiting
from fumehood_core.tenants import DEFAULT_TENANT, plain_name

POLICIES_FILE = "assistant/policies.yaml"
BUILT_IN_ROLES = (DEFAULT_ROLE, ADMIN)
RESPELLING_TOOLS = ("shell", "python", "edit_file", "search_files")
"""Each can print a value in pieces or in another spelling, which redaction would not find."""

Injections = Literal["flag", "withhold"]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


def _topic(phrase: str) -> str:
    if not folded_words(phrase) or "*" in phrase.strip().removesuffix("*") or "," in phrase:
        raise ValueError("write one word or phrase for each topic, with `*` only at its end")
    return phrase.strip()


def _bound(condition: Condition) -> Condition:
    values = condition.value if isinstance(condition.value, list) else [condition.value]
    if not values or any(value is None or not str(value).strip() for value in [condition.field, *values]):
        raise ValueError("a filter needs a field and a value")
    return condition


class ToolRules(Limiting):
    allow: list[Pattern] = ["*"]
    deny: list[Pattern] = []


class Rules(Limiting):
    tools: ToolRules = ToolRules()
    blocked_topics: list[Annotated[str, AfterValidator(_topic)]] = []
    filters: list[Annotated[Condition, AfterValidator(_bound)]] = []
    redact: list[PersonalData] = []
    injections: Injections = "flag"


class _WithRoles(Limiting):
    roles: dict[str, Rules] = {}

    @field_validator("roles", "tenants", mode="before", check_fields=False)
    @classmethod
    def _fold_names(cls, named: Any) -> Any:
        if not isinstance(named, dict):
            return named
        folded: dict[str, Any] = {}
        for typed, rules in named.items():
            try:
                name = plain_name(str(typed), "role or tenant")
            except SetupError as error:
                raise Misfit(str(error), typed) from error
            if name in folded:
                raise Misfit(f"{name} is here twice. Keep one of the two", typed)
            if rules is None:
                raise Misfit("this is empty. For no rules of its own, write {}", typed)
            folded[name] = rules
        return folded


class TenantRules(Rules, _WithRoles):
    pass


class Policy(Closed):
    """All the rules that apply to one caller."""

    tools: list[ToolRules] = []
    blocked_topics: list[str] = []
    filters: list[Condition] = []
    redact: frozenset[PersonalData] = frozenset()
    injections: Injections = "flag"

    def names_tool(self, name: str) -> bool:
        """Whether an `allow` has this very name, and not just a pattern."""
        return any(name.lower() in level.allow for level in self.tools)

    def allows_tool(self, name: str) -> bool:
        if self.redact and name in RESPELLING_TOOLS and not self.names_tool(name):
            return False
        return all(matches(name, level.allow) and not matches(name, level.deny) for level in self.tools)


class Policies(_WithRoles):
    everyone: Rules = Field(default_factory=Rules)
    tenants: dict[str, TenantRules] = {}

    @model_validator(mode="after")
    def _names_are_meant(self) -> Self:
        for section, built_in in (("roles", BUILT_IN_ROLES), ("tenants", (DEFAULT_TENANT,))):
            named = getattr(self, section)
            for name in named.keys() - built_in:
                for near in difflib.get_close_matches(name, set(built_in) - named.keys(), cutoff=0.8):
                    raise Misfit(f"did you mean `{near}`? If not, add `{near}: {{}}` too", section, name)
        for tenant, rules in self.tenants.items():
            for role in rules.roles.keys() - {*self.roles, *BUILT_IN_ROLES}:
                fix = f"no such role. Correct it, or add `{role}: {{}}` to the top-level `roles`"
                raise Misfit(fix, "tenants", tenant, "roles", role)
        return self

    def levels(self) -> Iterator[tuple[tuple[str, ...], Rules]]:
        """Each set of rules, with its place in the file."""
        yield ("everyone",), self.everyone
        yield from ((("roles", role), rules) for role, rules in self.roles.items())
        for tenant, own in self.tenants.items():
            yield ("tenants", tenant), own
            yield from ((("tenants", tenant, "roles", role), rules) for role, rules in own.roles.items())

    def of(self, caller: Caller) -> Policy:
        """Refuses a caller whom the file leaves out, as that may be a slip in either name."""
        role, tenant = caller.role.strip().lower(), caller.tenant.strip().lower()
        if role not in (*self.roles, *BUILT_IN_ROLES):
            raise _not_named("role", role)
        if self.tenants and tenant not in (*self.tenants, DEFAULT_TENANT):
            raise _not_named("tenant", tenant)
        own = self.tenants.get(tenant)
        levels = list(filter(None, [self.everyone, self.roles.get(role), own, own and own.roles.get(role)]))
        return Policy(
            tools=[level.tools for level in levels],
            blocked_topics=[topic for level in levels for topic in level.blocked_topics],
            filters=[condition for level in levels for condition in level.filters],
            redact=frozenset(kind for level in levels for kind in level.redact),
            injections="withhold" if any(level.injections == "withhold" for level in levels) else "flag",
        )


def matches(tool: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(tool.lower(), pattern) for pattern in patterns)


def _not_named(what: str, name: str) -> SetupError:
    return SetupError(
        f"{POLICIES_FILE} names no {what} {name!r}. Correct the name, or add `{name}: {{}}` under `{what}s`."
    )
