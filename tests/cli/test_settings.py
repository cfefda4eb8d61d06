from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from fumehood.env_file import read_env, update_env
from fumehood.lab import find_lab, templates
from fumehood.settings import load_settings
from fumehood_core.errors import SetupError


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in ("MODE", "RUNTIME", "GATEWAY_PORT", "AGENT_MODEL", "FUMEHOOD_LAB"):
        monkeypatch.delenv(name, raising=False)


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("MODE=gateway\n")
    monkeypatch.setenv("MODE", "")
    assert load_settings(tmp_path).mode == "gateway"
    monkeypatch.setenv("MODE", "2")
    assert load_settings(tmp_path).mode == "agent"
    assert load_settings(tmp_path, mode="KB").mode == "kb"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_an_env_file_as_windows_saves_it(tmp_path, encoding):
    typed = '# Müller\r\n\r\nexport mode = "kb"  # why\r\nAGENT_MODEL=a$HOME${HOME}\r\n'
    (tmp_path / ".env").write_bytes(typed.encode(encoding))
    settings = load_settings(tmp_path)
    assert (settings.mode, settings.get("AGENT_MODEL")) == ("kb", "a$HOME${HOME}")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        (b"A=1\n\nOPENAI_API_KEY: hush\n", "line 3: write NAME=value"),
        (b'A=1\nB="hush\n', "line 2: write NAME=value"),
        (b"A=1\nB=M\xfcller\n", "line 2: this is not UTF-8"),
        (b"MODE=5", "Use one of: gateway, agent, kb, full"),
        (b"GATEWAY_PORT=80a", "from 1 to 65535"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_quoted(tmp_path, typed, complaint):
    (tmp_path / ".env").write_bytes(typed)
    with pytest.raises(SetupError, match=complaint) as raised:
        settings = load_settings(tmp_path)
        assert settings.mode and settings.gateway_port
    assert "hush" not in str(raised.value)


def test_a_secret_is_made_once_and_kept_private(tmp_path):
    (tmp_path / ".env").write_text("# mine\n\nTOKEN=\nOTHER=1")
    commands = [load_settings(tmp_path) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        [secret] = set(pool.map(lambda settings: settings.secret("TOKEN", "sk-"), commands))
    assert secret.startswith("sk-") and len(secret) > 40
    assert (tmp_path / ".env").read_text() == f"# mine\n\nTOKEN={secret}\nOTHER=1\n"
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600


@hypothesis_settings(derandomize=True, max_examples=60, deadline=None)
@given(value=st.text(" \n'\"\\#$=aé", max_size=8))
def test_any_saved_value_reads_back(tmp_path_factory, value):
    path = tmp_path_factory.mktemp("env") / ".env"
    update_env(path, {"A": value, "B": "'next'"})
    assert read_env(path) == {"A": value, "B": "'next'"}


def test_outside_a_lab_the_current_folder_is_not_trusted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / ".env").write_text("AGENT_MODEL=planted")
    lab = find_lab()
    assert (lab.state, lab.output) == (tmp_path / "state/fumehood/.fumehood", tmp_path / "output")
    assert lab.file("gateway/config.yaml") == templates() / "gateway/config.yaml"
    assert load_settings().get("AGENT_MODEL") is None
