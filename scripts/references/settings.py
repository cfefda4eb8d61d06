"""The settings reference and .env.example, from their declaration."""

import re
import textwrap

from scripts.references.declared import INTERNAL, SECRETS, TOPICS, Setting

_OPENING = """\
# Copy what you need into .env. An empty value counts as unset. docs/settings.md lists every setting.
# Secrets (gateway keys, database passwords) are generated into .env on first use."""


def names() -> set[str]:
    declared = [*(setting.name for topic in TOPICS for setting in topic.settings), *SECRETS, *INTERNAL]
    return {name for several in declared for name in several.split()}


def tables() -> str:
    parts = []
    for topic in TOPICS:
        rows = [f"| {_coded(each.name)} | {each.default} | {each.meaning} |" for each in topic.settings]
        see = ", ".join(f"[{page}]({page})" for page in topic.pages.split())
        table = "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows])
        parts += [f"### {topic.title}", *([f"See {see}."] if see else []), table]
    return "\n\n".join(parts)


def secrets() -> str:
    rows = (f"| {_coded(several)} | {use} |" for several, use in SECRETS.items())
    return "\n".join(["| Secret | Use |", "|---|---|", *rows])


def example() -> str:
    parts = [_OPENING]
    for topic in TOPICS:
        if lines := [_lines(each) for each in topic.settings if each.in_example]:
            parts.append("\n".join([f"# --- {topic.title}", *lines]))
    return "\n\n".join(parts) + "\n"


def _lines(setting: Setting) -> str:
    said = f"{setting.meaning} Default: {setting.default}." if setting.default else setting.meaning
    plain = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", said).replace("`", "")
    comment = textwrap.wrap(plain, 110, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)
    return "\n".join([*comment, *(f"{name}=" for name in setting.name.split())])


def _coded(several: str) -> str:
    return ", ".join(f"`{name}`" for name in several.split())
