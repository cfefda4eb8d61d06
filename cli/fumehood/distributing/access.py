"""Readies the queue for a run or a worker, and says how it stands."""

from fumehood.runtimes.base import Runtime, ServiceState
from fumehood.runtimes.database import connect
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_kb import queue
from fumehood_kb.setup import prepare


def worker_password(settings: Settings) -> str:
    return settings.secret("KB_WORKER_PASSWORD")


def prepare_queue(settings: Settings, admin_url: str) -> dict[str, str]:
    """Returns each zone's login name."""
    if not settings.mode_includes("kb"):
        raise SetupError(f"Workers share the memory, which MODE={settings.mode} lacks. Use MODE=kb or full.")
    with connect(admin_url) as connection:
        logins = prepare(admin_url, {"worker": worker_password(settings)})
        queue.install(connection, logins["worker"])
    return logins


def queue_state(runtime: Runtime, running: list[ServiceState]) -> list[ServiceState]:
    """Empty if there is neither a worker nor a run. Looking starts no database."""
    if not any(each.name == "relay" or (each.name, each.state) == ("kb", "running") for each in running):
        return []
    with runtime.services() as services, connect(services.admin_url) as connection:
        counts = queue.describe(connection)
    return [ServiceState("queue", "running", counts)] if counts else []
