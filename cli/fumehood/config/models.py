"""Reads gateway/config.yaml, and resolves it into what the gateway is started with."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue, field_validator

from fumehood.config.mcp_servers import ServerEntry, ServerName, for_the_gateway, is_web_address
from fumehood.config.prices import litellm_has_price, parse_price
from fumehood.config.yaml_file import load_yaml
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.errors import SetupError
from fumehood_core.shapes import Closed

MODELS_FILE = "gateway/config.yaml"
_REFERENCE = "os.environ/"
_MOCK_BASE = _REFERENCE + wiring.MOCK_URL  # only the runtime knows this, so the gateway fills it in
_OPTIONAL = {"EXTERNAL_API_KEY", "EXTERNAL_EMBED_API_KEY", "EXTERNAL_INPUT_PRICE", "EXTERNAL_OUTPUT_PRICE"}
_LANGFUSE = ("LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")
# Parameters that say how to get an answer, and not which answer.
_NOT_IDENTITY = re.compile(r"key|secret|password|credential|header|_token$|timeout|^[rt]pm$|max_parallel")


class ModelEntry(Closed):
    model_name: str
    litellm_params: dict[str, JsonValue]
    model_info: dict[str, JsonValue] = {}

    @field_validator("litellm_params")
    @classmethod
    def _names_one_model(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if not isinstance(model := params.get("model"), str) or "*" in model:
            raise ValueError("needs one `model`, with no wildcard, such as ollama_chat/llama3.2")
        for name in params.keys() & {"n", "num_retries", "max_retries", "fallbacks"}:
            raise ValueError(f"remove `{name}`: it would spend more than a call reserves")
        return params

    @field_validator("model_info")
    @classmethod
    def _bounds_a_prompt(cls, info: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name, least in (("bytes_per_token", 1), ("preamble_tokens", 0)):
            if not isinstance(value := info.get(name, least), int) or value < least:
                raise ValueError(f"`{name}` must be a whole number, {least} or more")
        return info


class RouterSettings(Closed):
    fallbacks: list[dict[str, list[str]]] = []


class ModelsFile(Closed):
    model_list: list[ModelEntry]
    router_settings: RouterSettings = RouterSettings()
    environment_variables: dict[str, str] = {}
    mcp_servers: dict[ServerName, ServerEntry] = {}


@dataclass(frozen=True)
class Models:
    settings: Settings
    file: ModelsFile

    def require(self, name: str) -> None:
        for entry in self._usable(name):
            params = entry["litellm_params"]
            model = params["model"].removeprefix("openai/")
            unpriced = "input_cost_per_token" not in entry["model_info"]
            if name == "external" and unpriced and not litellm_has_price(model):
                raise SetupError(
                    f"The price of {model!r} is unknown, so no budget could hold. Set EXTERNAL_INPUT_PRICE "
                    "and EXTERNAL_OUTPUT_PRICE (USD per million tokens; 0 if free), or run "
                    "`fumehood connect`."
                )

    def identity(self, name: str) -> str:
        """Everything about the model that shapes an answer."""
        fallbacks = [other for rule in self.file.router_settings.fallbacks for other in rule.get(name, [])]
        ready = self._ready()[0]
        shapes = [
            {key: value for key, value in entry["litellm_params"].items() if not _NOT_IDENTITY.search(key)}
            for entry in [*self._usable(name), *(e for e in ready if e["model_name"] in fallbacks)]
        ]
        if self.is_mock(name):
            shapes.append({"obeys": self.settings.get("MOCK_OBEY")})
        return re.sub(r"://[^/@\"]*@", "://", json.dumps(shapes, sort_keys=True))

    def is_mock(self, name: str) -> bool:
        return any(
            entry.model_name == name and entry.litellm_params.get("api_base") == _MOCK_BASE
            for entry in self.file.model_list
        )

    @property
    def mcp_servers(self) -> list[str]:
        """Those that are not set up too."""
        return list(self.file.mcp_servers)

    def gateway_environment(self) -> dict[str, str]:
        """Provider keys travel inside GATEWAY_CONFIG, so the names here are the same for every lab."""
        ready, left_out = self._ready()
        for params in (entry["litellm_params"] for entry in ready):
            if "api_base" in params:
                params["api_base"] = self._from_the_gateway(params["api_base"])
        variables = self._fill(self.file.environment_variables, [])
        config = {
            "model_list": ready,
            "left_out": left_out,
            "fallbacks": self.file.router_settings.fallbacks,
            "environment_variables": variables,
            "mcp_servers": {name: self._server(name) for name in self.mcp_servers},
        }
        langfuse = {name: value for name in _LANGFUSE if (value := self.settings.get(name))}
        if base_url := langfuse.get("LANGFUSE_BASE_URL"):
            langfuse["LANGFUSE_BASE_URL"] = self._from_the_gateway(base_url)
        return {
            wiring.GATEWAY_CONFIG: json.dumps(config, sort_keys=True),
            "GATEWAY_MASTER_KEY": master_key(self.settings),
            **langfuse,
        }

    def _usable(self, name: str) -> list[dict[str, Any]]:
        ready, left_out = self._ready()
        if entries := [entry for entry in ready if entry["model_name"] == name]:
            return entries
        known = ", ".join(dict.fromkeys(entry.model_name for entry in self.file.model_list))
        raise SetupError(left_out.get(name, f"There is no model {name!r}. {MODELS_FILE} has: {known}."))

    def _ready(self) -> tuple[list[dict[str, Any]], dict[str, str]]:
        """The entries that can be used, and for each other one the reason. It blocks only its own users."""
        ready, left_out = [], {}
        for entry in self.file.model_list:
            try:
                ready.append(self._resolve(entry))
            except SetupError as error:
                left_out[entry.model_name] = f"The model {entry.model_name!r} is not set up. {error}"
        return ready, left_out

    def _resolve(self, entry: ModelEntry) -> dict[str, Any]:
        unset: list[str] = []
        params, info = self._fill(entry.litellm_params, unset), self._fill(entry.model_info, unset)
        if unset:
            raise SetupError(f"Set {' and '.join(unset)} in .env, or run `fumehood connect`.")
        if provider := params.pop("custom_llm_provider", None):
            params["model"] = f"{str(provider).lower()}/{params['model']}"
        if "api_base" in params:
            if params["api_base"] != _MOCK_BASE:
                params["api_base"] = parse_base_url(str(params["api_base"]))
            if params["model"].startswith("openai/"):
                params.setdefault("api_key", "none")  # or LiteLLM would send this endpoint OpenAI's key
        _gather_prices(entry, params, info)
        return {"model_name": entry.model_name, "litellm_params": params, "model_info": info}

    def _server(self, name: str) -> dict[str, Any] | str:
        """How to reach it, or why it is left out."""
        entry = self.file.mcp_servers[name]
        unset: list[str] = []
        filled = entry.model_copy(update=self._fill(entry.model_dump(), unset))
        try:
            if unset:
                fix = ", or run `fumehood fetch`" if "FETCH_URL" in unset else ""
                raise SetupError(f"Set {' and '.join(unset)} in .env{fix}.")
            server = for_the_gateway(filled)
        except SetupError as error:
            return f"The server {name!r} is not set up. {error}"
        return server | {"url": self._from_the_gateway(server["url"])}

    def _fill(self, value: Any, unset: list[str]) -> Any:
        """Replaces references to variables, and notes those that are needed and not set."""
        if isinstance(value, dict):
            filled = {key: self._fill(inner, unset) for key, inner in value.items()}
            return {key: inner for key, inner in filled.items() if inner is not None}
        if not isinstance(value, str) or not value.startswith(_REFERENCE) or value == _MOCK_BASE:
            return value
        name = value.removeprefix(_REFERENCE)
        found = (self.settings.get(name) or "").strip() or None
        if found is None and name not in _OPTIONAL:
            unset.append(name)
        return found

    def _from_the_gateway(self, url: str) -> str:
        """In a container, localhost is the container."""
        if self.settings.runtime != "compose":
            return url
        local = r"(?i)^(https?://(?:[^/@]*@)?)(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?=[:/]|$)"
        return re.sub(local, r"\1host.docker.internal", url)


def parse_base_url(typed: str) -> str:
    """People paste the whole chat address as often as its base."""
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    if not is_web_address(url):
        raise SetupError(f"{typed!r} is not a base URL. Write one such as http://localhost:11434/v1.")
    return url


def _gather_prices(entry: ModelEntry, params: dict[str, Any], info: dict[str, Any]) -> None:
    """Leaves both prices in `info`, per token, or neither."""
    for side in ("input", "output"):
        per_token, per_million = f"{side}_cost_per_token", f"{side}_price"
        if per_million in info:
            written = str(entry.model_info[per_million])
            label = written.removeprefix(_REFERENCE) if written.startswith(_REFERENCE) else per_million
            info[per_token] = parse_price(info.pop(per_million), label) / 1e6
        elif (price := params.pop(per_token, info.get(per_token))) is not None:
            info[per_token] = parse_price(price, per_token)
    if ("input_cost_per_token" in info) != ("output_cost_per_token" in info):
        raise SetupError("Give both its input price and its output price (0 is allowed).")


def master_key(settings: Settings) -> str:
    return settings.secret("GATEWAY_MASTER_KEY", prefix="sk-")


def load_models(settings: Settings) -> Models:
    return Models(settings, load_yaml(settings.lab.file(MODELS_FILE), ModelsFile))
