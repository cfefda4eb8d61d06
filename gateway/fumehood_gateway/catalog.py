"""The models that the gateway serves, and what a call to each can cost."""

from dataclasses import dataclass
from typing import Any

import litellm

from fumehood_gateway.bodies import Body, most_prompt_tokens, split_opening
from fumehood_gateway.config import Config
from fumehood_gateway.quirks import Quirks
from fumehood_gateway.refusals import Refusal
from fumehood_kb.keys import Rights, to_nanos

DEFAULT_MAX_TOKENS = 4096
OPENINGS_KEPT = 1024
TOKENS_PER_IMAGE = 20_000
TOKENS_PER_IMAGE_4O_MINI = 50_000  # it counts 2,833, and 5,667 for each of up to eight tiles


class Deployment:
    """One entry of config.yaml. Raises LookupError if it has no price."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.params: dict[str, Any] = entry["litellm_params"]
        info = entry["model_info"]
        self.id: str = info["id"]
        caps = [self.params.pop(name, None) for name in ("max_tokens", "max_completion_tokens")]
        self.default_max_tokens = int(caps[0] or caps[1] or DEFAULT_MAX_TOKENS)
        self.model, self.provider, _, _ = litellm.get_llm_provider(self.params["model"])
        self._listed_as: str = info.get("base_model") or self.model
        self._own_price = "input_cost_per_token" in info
        self._info = {**self._listed(), **info}
        self.input_price: float = self._info["input_cost_per_token"]
        self.output_price: float = self._info["output_cost_per_token"]
        self.most_output_tokens: int | None = self._info.get("max_output_tokens")
        self.takes_a_schema = self.provider == "openai" or "response_format" in (
            litellm.get_supported_openai_params(self.model, self.provider) or []
        )
        self._counted: dict[bytes, int] = {}
        """By opening, the fewest tokens that the provider has counted in a prompt with it."""
        self.cost({"prompt_tokens": 1})  # makes LiteLLM's lazy imports now, before the proxy's thread starts

    def _listed(self) -> dict[str, Any]:
        """From the table itself: `get_model_info` may ask a server, and calls an unknown price 0."""
        table = litellm.model_cost
        entry = table.get(f"{self.provider}/{self._listed_as}") or table.get(self._listed_as) or {}
        return entry if entry.get("litellm_provider", "").startswith(self.provider) else {}

    def cost(self, usage: dict[str, Any]) -> int:
        prompt = usage["prompt_tokens"]
        # Some providers count reasoning in the total only.
        completion = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
        if self._own_price:
            return to_nanos(prompt * self.input_price + completion * self.output_price)
        counted = litellm.Usage(**{**usage, "completion_tokens": completion})
        costs = litellm.cost_per_token(
            self._listed_as, prompt, completion, custom_llm_provider=self.provider, usage_object=counted
        )
        return to_nanos(sum(costs))

    def learn(self, body: Body, usage: dict[str, Any]) -> None:
        if "messages" in body:
            opening, counted = split_opening(body)[0], usage["prompt_tokens"]
            self._counted[opening] = min(self._counted.pop(opening, counted), counted)
            if len(self._counted) > OPENINGS_KEPT:
                del self._counted[next(iter(self._counted))]

    def worst_case(self, body: Body, closely: bool) -> int:
        """`closely` trusts an earlier count: an opening cannot cost more than a whole prompt that held it."""
        per_image = TOKENS_PER_IMAGE_4O_MINI if "4o-mini" in self._listed_as else TOKENS_PER_IMAGE
        # No tokenizer makes more than a token of a byte, so the default holds for every model.
        counting = self._info.get("bytes_per_token", 1), self._info.get("preamble_tokens")
        prompt, completion = most_prompt_tokens(body, per_image, *counting), body.get("max_tokens", 0)
        if closely and "messages" in body:
            opening, rest = split_opening(body)
            prompt = min(
                prompt, self._counted.get(opening, prompt) + most_prompt_tokens(rest, per_image, *counting)
            )
        cost = self.cost({"prompt_tokens": prompt, "completion_tokens": completion})
        cache_write = 0 if self._own_price else self._info.get("cache_creation_input_token_cost") or 0
        return cost + to_nanos(prompt * max(cache_write - self.input_price, 0))


@dataclass
class Model:
    name: str
    deployments: list[Deployment]
    """Its own entries, then those of its fallbacks."""

    def __post_init__(self) -> None:
        self.quirks = Quirks(takes_a_schema=self.deployments[0].takes_a_schema)

    def worst_case(self, body: Body, closely: bool = False) -> int:
        return max(deployment.worst_case(body, closely) for deployment in self.deployments)

    def hide_secrets(self, text: str) -> str:
        """Some providers quote the key that they refuse."""
        for deployment in self.deployments:
            if len(secret := str(deployment.params.get("api_key", ""))) >= 8:
                text = text.replace(secret, "[hidden]")
        return text


class Catalog:
    def __init__(self, config: Config) -> None:
        self._left_out = dict(config.left_out)
        self.entries: list[dict[str, Any]] = []
        own: dict[str, list[Deployment]] = {}
        for entry in config.model_list:
            if deployment := self._deploy(entry):
                self.entries.append(entry)
                own.setdefault(entry["model_name"], []).append(deployment)
        self.fallbacks = {
            name: [other for rule in config.fallbacks for other in rule.get(name, []) if other in own]
            for name in own
        }
        self._models = {
            name: Model(name, [each for group in (name, *others) for each in own[group]])
            for name, others in self.fallbacks.items()
        }

    def _deploy(self, entry: dict[str, Any]) -> Deployment | None:
        name = entry["model_name"]
        try:
            return Deployment(entry)
        except LookupError:
            fix = "Its price is unknown: add `model_info: {input_price: ..., output_price: ...}`"
        except litellm.BadRequestError:
            fix = "LiteLLM does not know its provider: write `model: PROVIDER/NAME`"
        if name == "external":
            self._left_out[name] = "Set EXTERNAL_INPUT_PRICE and EXTERNAL_OUTPUT_PRICE: its price is unknown."
        else:
            self._left_out[name] = f"The model {name!r} is not set up. {fix} in gateway/config.yaml."
        return None

    def find(self, name: str, rights: Rights) -> Model:
        target = rights.aliases.get(name, name)
        if target not in rights.models:
            allowed = ", ".join(self.open_to(rights)) or "none"
            message = f"This key may not use the model {name[:100]!r}. It may use: {allowed}."
            raise Refusal(403, "model_not_allowed", message)
        if target not in self._models:
            message = self._left_out.get(target, f"gateway/config.yaml has no model {target!r}.")
            raise Refusal(404, "model_not_found", message)
        return self._models[target]

    def open_to(self, rights: Rights) -> dict[str, Model]:
        targets = {name: name for name in rights.models} | rights.aliases
        return {name: self._models[target] for name, target in targets.items() if target in self._models}
