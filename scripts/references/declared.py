"""Every setting. docs/settings.md and .env.example are made from this, and no code may read another."""

from typing import NamedTuple

from fumehood_mock.settings import MockSettings


class Setting(NamedTuple):
    name: str
    """Or several, with spaces between."""
    meaning: str
    default: str = ""
    in_example: bool = True


class Topic(NamedTuple):
    title: str
    pages: str
    settings: list[Setting]


LAB = [
    Setting("RUNTIME", "`local` for confined processes, or `compose`.", "`local` on Linux, else `compose`"),
    Setting("MODE", "[How much runs](#modes): `gateway`, `agent`, `kb` or `full`.", "`full`"),
    Setting("GATEWAY_PORT", "Where `fumehood up` serves the gateway, on loopback.", "4000"),
    Setting("KB_URL", "[A Postgres of your own](#postgres): `postgresql://user:password@host/database`."),
    Setting("FUMEHOOD_TENANT", "Whose files a command works on, as with `--tenant`.", "`default`", False),
    Setting("FUMEHOOD_LAB", "The [lab](commands.md#labs). Not from `.env`.", "the current folder", False),
    Setting("XDG_STATE_HOME", "Holds the state outside a lab. Not from `.env`.", "`~/.local/state`", False),
]
MODELS = [
    Setting("AGENT_MODEL", "The model of a run that names none. `fumehood connect` sets it.", "`mock-model`"),
    Setting("OPENAI_API_KEY", "For the models `openai` and `openai-embed`."),
    Setting("ANTHROPIC_API_KEY", "For the model `anthropic`."),
    Setting(
        "EXTERNAL_BASE_URL EXTERNAL_MODEL EXTERNAL_API_KEY",
        "The model `external`: any OpenAI-compatible endpoint.",
    ),
    Setting("EXTERNAL_INPUT_PRICE EXTERNAL_OUTPUT_PRICE", "Its prices, in USD per million tokens."),
    Setting(
        "HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR",
        "Passed to the local gateway, for its way to a provider.",
        in_example=False,
    ),
]
ASSISTANTS = [
    Setting("EMBEDDING_MODEL", "Embeds passages, queries and memories.", "`mock-embed`"),
    Setting(
        "EXTERNAL_EMBED_BASE_URL EXTERNAL_EMBED_MODEL EXTERNAL_EMBED_API_KEY",
        "The model `external-embed`: any OpenAI-compatible endpoint.",
    ),
    Setting("EXTERNAL_EMBED_PRICE", "Its price, in USD per million tokens."),
    Setting("ASSISTANT_MODEL", "The model of an assistant that names none.", "`AGENT_MODEL`"),
    Setting("ASSISTANT_KEY", "The key in `gateway/agents.yaml` that pays for all of this.", "`assistant`"),
    Setting("YAML_VARIABLES", "The names, with commas, that `${NAME}` may read in assistants and policies."),
]
API = [
    Setting("API_PORT", "Where `fumehood serve` listens, on loopback.", "8000"),
    Setting("API_WORKERS", "Its processes.", "1"),
    Setting("API_REQUESTS_PER_MINUTE", "For each user, across all workers.", "300"),
    Setting("API_UPLOAD_MIB", "The largest upload, up to 90.", "50"),
    Setting("API_UPLOAD_QUOTA_MIB", "All of one user's uploads.", "2048"),
]
FETCH = [
    Setting("FETCH_ALLOW", "The hosts that `fumehood fetch` may reach, as with `--allow`."),
    Setting("FETCH_ALLOW_PRIVATE", "Those that may have a private address.", in_example=False),
    Setting("FETCH_URL", "Where the gateway finds it. `fumehood fetch` sets this.", in_example=False),
]
TRACING = [
    Setting("LANGFUSE_BASE_URL", "Traces are sent nowhere unless this is set."),
    Setting("LANGFUSE_PUBLIC_KEY LANGFUSE_SECRET_KEY", "That project's keys."),
    Setting("TRACE_PROMPTS", "Puts prompts and replies, and so the files' text, into traces.", "off"),
]
COMPOSE = [
    Setting("BASE_IMAGE", "Any Debian 12 image.", "`debian:bookworm-slim`", False),
    Setting("BUILD_NETWORK", "`host`, where only the host's network reaches the packages.", "", False),
    Setting("LANGFUSE_PORT", "The loopback port of Langfuse's page.", "3000", False),
]
MOCK = [
    Setting(f"MOCK_{name.upper()}", field.description or "", str(field.default or "off"), False)
    for name, field in MockSettings.model_fields.items()
]

TOPICS = [
    Topic("The lab", "", LAB),
    Topic("Models", "models.md", MODELS),
    Topic("Search and assistants", "search.md assistants.md policies.md", ASSISTANTS),
    Topic("The chat API", "api.md", API),
    Topic("Web fetch", "outside-tools.md", FETCH),
    Topic("Tracing", "tracing.md", TRACING),
    Topic("Compose", "compose.md", COMPOSE),
    Topic("The mock", "mock.md", MOCK),
]

SECRETS = {
    "AGENT_GATEWAY_KEY ASSISTANT_GATEWAY_KEY CLI_GATEWAY_KEY INTERN_GATEWAY_KEY": (
        "Opens the gateway, as a [virtual key](keys.md)."
    ),
    "GATEWAY_MASTER_KEY": "Opens no route. LiteLLM requires one, and the workers' secret is made from it.",
    "SANDBOX_TOKEN": "Opens the sandbox's tools to the gateway.",
    "FETCH_TOKEN": "Opens the web fetch to the gateway.",
    "KB_ADMIN_PASSWORD KB_AGENT_PASSWORD KB_ASSISTANT_PASSWORD KB_GATEWAY_PASSWORD KB_WORKER_PASSWORD": (
        "Opens Postgres to the host and to those zones."
    ),
    "REDACTION_SECRET": "Makes the placeholders of [redacted](policies.md) values.",
    "LANGFUSE_PASSWORD": "Logs you in to the Langfuse that [Compose](compose.md) runs.",
    "LANGFUSE_ENCRYPTION_SEED LANGFUSE_SALT LANGFUSE_SESSION_SECRET LANGFUSE_STORE_PASSWORD": (
        "That Langfuse's own. Its stored data depends on them."
    ),
}

INTERNAL = (
    "ADMIN_URL CANARY_API_KEY COMPOSE_PROJECT_NAME LANGFUSE_ENCRYPTION_KEY LD_LIBRARY_PATH PG_VERSION TERM",
    "FUMEHOOD_GATEWAY_PORT FUMEHOOD_HOST_ADDRESS FUMEHOOD_IMAGE FUMEHOOD_INPUT",
    "FUMEHOOD_MOCK_URL FUMEHOOD_USER",
)
"""Names in the host's code that look like settings, and are not for users to set."""
