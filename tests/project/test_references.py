import shutil
import subprocess
import sys

from support.plugins import CHECKOUT


def check(checkout):
    argv = [sys.executable, "-m", "scripts.references", "--check"]
    return subprocess.run(argv, cwd=checkout, capture_output=True, text=True)


def test_the_references_are_current():
    done = check(CHECKOUT)
    assert done.returncode == 0, done.stderr


def test_a_stale_page_and_an_undeclared_setting_are_both_named(tmp_path):
    for name in ("scripts", "docs"):
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    for name, text in {
        ".env.example": "",
        "agent/pipeline.schema.json": "",
        "assistant/assistants.schema.json": "",
        "cli/new.py": "settings.get('COLOUR'); number(settings, 'MOST_THINGS')",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    page = tmp_path / "docs/commands.md"
    page.write_text(page.read_text().replace("  --dry-run ", "  --wet-run "))
    done = check(tmp_path)
    assert done.returncode == 1
    for fault in ("docs/commands.md is stale", ".env.example is stale", "reads COLOUR", "reads MOST_THINGS"):
        assert fault in done.stderr
