"""What a model costs, as far as the host can tell without importing LiteLLM."""

import json
import math
from importlib.metadata import distribution

from fumehood_core.errors import SetupError


def litellm_has_price(model: str) -> bool:
    """For a model behind an OpenAI-compatible endpoint."""
    table = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    prices = json.loads(table.read_text())
    entry = prices.get(f"openai/{model}") or prices.get(model) or {}
    return entry.get("litellm_provider") == "openai" and "input_cost_per_token" in entry


def parse_price(typed: object, name: str) -> float:
    try:
        price = float(str(typed).strip().removeprefix("$"))
    except ValueError:
        price = math.nan
    if not 0 <= price < math.inf:
        raise SetupError(
            f"{name} is {typed!r}. Write USD per million tokens with a point, such as 0.15, or 0 if free."
        )
    return price
