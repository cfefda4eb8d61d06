"""Turns flags, and answers to prompts, into the settings for a model."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import click

from fumehood.config.models import MODELS_FILE, parse_base_url
from fumehood.config.prices import litellm_has_price, parse_price
from fumehood.settings import Settings
from fumehood_core.errors import SetupError

PROVIDERS = ("openai", "anthropic", "ollama", "other")
OLLAMA_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class Questions:
    settings: Settings
    provider: str | None
    base_url: str | None
    model: str | None
    api_key: str | None
    input_price: str | None
    output_price: str | None

    def ask(self) -> dict[str, str]:
        choice = click.Choice(PROVIDERS, case_sensitive=False)
        provider = self.provider or (
            "other" if self.base_url else _ask("Provider", "--provider", type=choice)
        )
        if provider in ("ollama", "other") or (provider == "openai" and self.base_url):
            return self._external(provider)
        if self.base_url or self.model or self.input_price or self.output_price:
            raise SetupError(
                f"The entry `{provider}` in {MODELS_FILE} sets that provider's model, address and price. "
                f"Change it there, then run `fumehood connect --provider {provider}`."
            )
        variable = f"{provider.upper()}_API_KEY"
        if not (key := self._key(self.settings.get(variable), required=True)):
            raise SetupError(f"Give the provider's key at the prompt, in {variable}, or with --api-key.")
        return {variable: key, "AGENT_MODEL": provider}

    def _external(self, provider: str) -> dict[str, str]:
        ollama = provider == "ollama"
        url = _ask_until_valid(
            "Base URL", "--base-url", self.base_url, parse_base_url, OLLAMA_URL if ollama else None
        )
        model = (self.model or _ask("Model", "--model")).strip()
        # A key that was saved for another endpoint must not be sent to this one.
        known = self.settings.get if self.settings.get("EXTERNAL_BASE_URL") == url else os.environ.get
        key = self.api_key or "" if ollama else self._key(known("EXTERNAL_API_KEY"), required=False)
        values = {"EXTERNAL_BASE_URL": url, "EXTERNAL_MODEL": model, "EXTERNAL_API_KEY": key}

        priced = not (self.input_price or self.output_price) and litellm_has_price(model)
        for side, given in {"input": self.input_price, "output": self.output_price}.items():
            flag, price = f"--{side}-price", ""
            if not priced:
                question = f"Price in USD per million {side} tokens (0 if free)"
                parse = partial(parse_price, name=flag if given else "The price")
                price = _ask_until_valid(question, flag, given, parse, "0" if ollama else None)
            values[f"EXTERNAL_{side.upper()}_PRICE"] = price
        return {**values, "AGENT_MODEL": "external"}

    def _key(self, known: str | None, *, required: bool) -> str:
        key = self.api_key
        from_flags_alone = (self.provider or self.base_url) and not sys.stdin.isatty()
        if key is None and not from_flags_alone:
            hint = "; Enter keeps the one that is set" if known else "" if required else "; Enter for none"
            hidden = sys.stdin.isatty()  # a pipe shows nothing, and getpass would not read it
            key = _ask(
                f"API key (hidden{hint})", "--api-key", default="", show_default=False, hide_input=hidden
            )
        key = (key or known or "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise SetupError("The API key holds a space or a character that is not ASCII. Copy it again.")
        return key


def _ask_until_valid(
    question: str, flag: str, given: str | None, parse: Callable[[str], object], default: str | None
) -> str:
    """On a terminal, a slip does not cost the answers before it."""
    while True:
        typed = given or _ask(question, flag, default=default)
        try:
            return str(parse(typed))
        except SetupError as error:
            if given or not sys.stdin.isatty():
                raise
            click.echo(error, err=True)


def _ask(question: str, flag: str, **options: Any) -> str:
    try:
        return str(click.prompt(question, err=True, **options))
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo(err=True)
        if options.get("default") is None:
            raise SetupError(f"There is no terminal to ask on. Give {flag}.") from None
        return str(options["default"])
