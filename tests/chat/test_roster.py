"""assistant/assistants.yaml, and the files that it names."""

import os

import pytest

from fumehood.config.assistants import ASSISTANTS_FILE, load_roster
from fumehood.config.assistants_file import AssistantsFile
from fumehood.config.yaml_file import editor_schema
from fumehood.lab import find_lab, templates
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

KEYS = {"OPENAI_API_KEY": "a", "ANTHROPIC_API_KEY": "b"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lab" / "assistant").mkdir(parents=True)
    return tmp_path / "lab" / "assistant"


def load(folder, text, **settings):
    (folder / "assistants.yaml").write_text(text)
    return load_roster(Settings(find_lab(folder.parent), KEYS | settings))


def test_the_shipped_assistant_only_reads_and_its_schema_is_current(folder):
    roster = load_roster(Settings(find_lab(folder.parent), {}))
    assert roster.assistants[roster.entry].tools == ["search", "read_item", "query_table"]
    assert (templates() / ASSISTANTS_FILE).with_name("assistants.schema.json").read_text() == editor_schema(
        AssistantsFile
    )


def test_one_line_changes_one_roles_model_or_all(folder):
    def models(defaults, **settings):
        text = "assistants: {a: {type: Reflect, prompt: p}, b: {prompt: p, model: anthropic}}"
        a, b = load(folder, f"defaults: {defaults}\n{text}", **settings).assistants.values()
        return a.model.model, a.critic_model.model, a.helper_model.model, b.model.model

    assert models("{model: openai}") == ("openai", "openai", "openai", "anthropic")
    assert models("{critic_model: openai}") == ("mock-model", "openai", "mock-model", "anthropic")
    assert models("{model: openai}", ASSISTANT_MODEL="mock-model")[::3] == ("mock-model", "anthropic")


def test_limits_add_to_the_defaults_and_an_assistant_may_have_its_own_key(folder):
    text = "assistants: {a: {prompt: p, key: cli, limits: {replans: 0}}, b: {prompt: p}}"
    a, b = load(folder, "defaults: {limits: {steps: 3}}\n" + text).assistants.values()
    assert (a.limits.steps, a.limits.replans, b.limits.replans) == (3, 0, 2) and a.model.key != b.model.key


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("tools: [serch]", "line 4: There is no tool 'serch'. There are: .*search"),
        ("tools: [mail-send]", "line 4: There is no server .* 'mail'"),
        ("handoffs: [a]", "line 4: There is no other assistant 'a'"),
        ("model: gpt", "line 4: The key 'assistant' may not use the model 'gpt'"),
        ("key: nobody", "line 4: There is no key 'nobody'"),
        ("skills: [gone.md]", "line 4: There is no file"),
        ("handofs: []", "line 4: .*Did you mean `handoffs`"),
        ("prompt_file: p.md", "line 2: .*either `prompt` or `prompt_file`"),
        ("critic_model: openai", "line 2: .*needs `type: reflect`"),
        ("description: ${OPENAI_API_KEY}", "line 4: .*OPENAI_API_KEY"),
    ],
)
def test_a_fault_names_its_line_and_its_fix(folder, line, fault):
    with pytest.raises(SetupError, match=rf"assistants\.yaml, {fault}"):
        load(folder, f"assistants:\n  a:\n    prompt: p\n    {line}\n")


def test_prompts_and_skills_are_read_as_people_save_them(folder):
    (folder / "p.md").write_bytes(b"\xef\xbb\xbfBe\r\nbrief.\r\n")
    (folder / "tone.md").write_text("# Our tone\nWarm.")
    (folder / "refunds").mkdir()
    (folder / "refunds" / "SKILL.md").write_text("---\ndescription: >\n  On\n  refunds\n---\n30 days.")
    a = load(folder, "assistants: {a: {prompt_file: p.md, skills: [tone.md, refunds]}}").assistants["a"]
    assert a.prompt == "Be\nbrief." and a.skills["refunds"].text == "30 days."
    assert {name: skill.description for name, skill in a.skills.items()} == {
        "tone": "Our tone",
        "refunds": "On refunds",
    }


@pytest.mark.parametrize("key", ["prompt_file: {}", "prompt: p, skills: [{}]"])
def test_a_file_outside_the_lab_secret_or_untrusted_is_refused(folder, key):
    lab, outside = folder.parent, folder.parent.parent / "outside.md"
    for path in (outside, lab / ".env", lab / ".fumehood/x.md", lab / "input/items/x.md", lab / "fine.md"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("A=b\n")
    assert "A=b" in str(load(folder, f"assistants: {{a: {{{key.format('../fine.md')}}}}}"))
    (folder / "link.md").symlink_to(outside)
    (folder / "env.md").symlink_to(lab / ".env")
    os.link(lab / ".env", folder / "hard.md")
    refused = {
        "outside the lab": ["../../outside.md", outside, "link.md"],
        "secrets": ["../.env", "env.md", "hard.md", "../.fumehood/x.md"],
        "nobody trusts": ["../input/items/x.md"],
    }
    for fault, names in refused.items():
        for name in names:
            with pytest.raises(SetupError, match=fault):
                load(folder, f"assistants: {{a: {{{key.format(name)}}}}}")
