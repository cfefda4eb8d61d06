"""Settings come from flags, then the environment, then the lab's `.env`."""

import os
import secrets
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar, get_args

from fumehood.env_file import read_env, update_env
from fumehood.lab import Lab, find_lab
from fumehood.locks import locked
from fumehood_core.errors import SetupError
from fumehood_core.tenants import TENANT_SETTING, tenant_name

RuntimeName = Literal["local", "compose"]
Mode = Literal["gateway", "agent", "kb", "full"]
MODES: tuple[Mode, ...] = get_args(Mode)
"""Each adds to the one before."""

Option = TypeVar("Option", bound=str)


class Settings:
    def __init__(self, lab: Lab, overrides: Mapping[str, str]) -> None:
        self.lab = lab
        self._overrides = {name: value.strip() for name, value in overrides.items() if value.strip()}
        self._saved = read_env(lab.env_file)

    def for_tenant(self, tenant: str) -> "Settings":
        return Settings(replace(self.lab, tenant=tenant_name(tenant)), self._overrides)

    def get(self, name: str) -> str | None:
        """An empty value counts as unset."""
        return self._overrides.get(name) or self._saved.get(name.upper()) or None

    def is_on(self, name: str) -> bool:
        words = dict.fromkeys(("true", "yes", "on", "1"), "on") | dict.fromkeys(
            ("false", "no", "off", "0"), "off"
        )
        return self._choice(name, words, "off") == "on"

    def number(self, name: str, default: int, allowed: range) -> int:
        written = self.get(name) or str(default)
        if not (written.isdecimal() and int(written) in allowed):
            raise SetupError(f"{name} is {written!r}. Use a whole number from {allowed[0]} to {allowed[-1]}.")
        return int(written)

    def starting_with(self, prefix: str) -> dict[str, str]:
        names = sorted(name for name in {*self._saved, *self._overrides} if name.startswith(prefix))
        return {name: value for name in names if (value := self.get(name))}

    def secret(self, name: str, prefix: str = "") -> str:
        """Generated into `.env` on first use."""
        if value := self.get(name):
            return value
        with locked(self.lab.state_folder()):
            self._saved = read_env(self.lab.env_file)  # another command may have been first
            if not (value := self.get(name)):
                value = prefix + secrets.token_hex(24)
                self._write({name: value})
        return value

    def save(self, values: Mapping[str, str]) -> None:
        """Writes to `.env`. For the rest of this command, these values win over the environment."""
        with locked(self.lab.state_folder()):
            self._write(values)
        for name in values:
            self._overrides.pop(name, None)

    def _write(self, values: Mapping[str, str]) -> None:
        update_env(self.lab.env_file, {name.upper(): value for name, value in values.items()})
        self._saved = read_env(self.lab.env_file)

    @property
    def runtime(self) -> RuntimeName:
        default: RuntimeName = "local" if sys.platform == "linux" else "compose"
        return self._choice("RUNTIME", {name: name for name in get_args(RuntimeName)}, default)

    @property
    def mode(self) -> Mode:
        by_name: dict[str, Mode] = {mode: mode for mode in MODES}
        by_number: dict[str, Mode] = {str(number): mode for number, mode in enumerate(MODES, 1)}
        return self._choice("MODE", by_name | by_number, MODES[-1])

    def mode_includes(self, mode: Mode) -> bool:
        return MODES.index(self.mode) >= MODES.index(mode)

    @property
    def gateway_port(self) -> int:
        return self.number("GATEWAY_PORT", 4000, range(1, 65536))

    def _choice(self, name: str, options: Mapping[str, Option], default: Option) -> Option:
        written = self.get(name) or default
        if written.lower() not in options:
            raise SetupError(f"{name} is {written!r}. Use one of: {', '.join(options)}.")
        return options[written.lower()]


def load_settings(lab: Path | str | None = None, *, tenant: str | None = None, **flags: object) -> Settings:
    """A flag is a setting's name in either case, such as `mode="kb"`. None means that it was not given."""
    given = {name.upper(): str(value) for name, value in flags.items() if value is not None}
    settings = Settings(find_lab(lab or os.environ.get("FUMEHOOD_LAB")), {**os.environ, **given})
    tenant = settings.get(TENANT_SETTING) if tenant is None else tenant
    return settings if tenant is None else settings.for_tenant(tenant)
