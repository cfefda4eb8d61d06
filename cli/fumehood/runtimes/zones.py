"""What each zone is told, on either runtime. A zone gets these variables and no others."""

from fumehood.settings import Settings
from fumehood_core import wiring


def database_passwords(settings: Settings) -> dict[str, str]:
    zones = ("agent", "assistant", "gateway")
    return {zone: settings.secret(f"KB_{zone.upper()}_PASSWORD") for zone in zones}


def admin_password(settings: Settings) -> str:
    return settings.secret("KB_ADMIN_PASSWORD")


def sandbox_environment(settings: Settings) -> dict[str, str]:
    return {wiring.SANDBOX_TOKEN: settings.secret("SANDBOX_TOKEN")}


def mock_environment(settings: Settings) -> dict[str, str]:
    return settings.starting_with("MOCK_")


def agent_environment(settings: Settings, *, gateway: str, sandbox: str, memory_url: str) -> dict[str, str]:
    environment = {
        wiring.GATEWAY: gateway,
        wiring.UPLOAD_DOOR: sandbox,
        wiring.UPLOAD_TOKEN: wiring.upload_token(settings.secret("SANDBOX_TOKEN")),
    }
    if settings.mode_includes("kb"):
        environment[wiring.MEMORY_URL] = memory_url
    return environment


def assistant_environment(*, gateway: str, database_url: str) -> dict[str, str]:
    return {wiring.GATEWAY: gateway, wiring.ASSISTANT_URL: database_url}


def gateway_environment(settings: Settings, *, mock: str, sandbox: str, ledger_url: str) -> dict[str, str]:
    from fumehood.config.models import load_models

    environment = load_models(settings).gateway_environment()
    environment |= {wiring.MOCK_URL: mock, wiring.LEDGER_URL: ledger_url}
    if settings.mode_includes("agent"):
        environment |= {wiring.SANDBOX_URL: sandbox, **sandbox_environment(settings)}
    return environment
