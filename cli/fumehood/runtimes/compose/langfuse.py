"""The lab's own Langfuse. While it is up, LANGFUSE_BASE_URL in .env names it."""

import hashlib
import sys

from fumehood.runtimes.compose.project import Project
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert

SERVICES = [f"langfuse-{part}" for part in ("web", "worker", "postgres", "clickhouse", "redis", "minio")]
FROM_THE_GATEWAY = "http://langfuse-web:3000"


def is_own(settings: Settings, project: Project) -> bool:
    url = settings.get("LANGFUSE_BASE_URL")
    return url is not None and url == project.kept.langfuse_url


def start(settings: Settings, project: Project) -> str | None:
    """Returns its address. None where the user names another, or it fails: tracing never stops a lab."""
    if settings.get("LANGFUSE_BASE_URL") and not is_own(settings, project):
        return None
    told = variables(settings)
    print("Starting Langfuse. The first time, this pulls its six images.", file=sys.stderr)
    try:
        project.compose(told, "up", "--detach", "--wait", *SERVICES)
    except SetupError as error:
        print(inert(str(error), keep="\n"), file=sys.stderr)
        print("Going on without Langfuse. Traces are still saved with the output.", file=sys.stderr)
        return None
    url = f"http://localhost:{told['LANGFUSE_PORT']}"
    settings.save({"LANGFUSE_BASE_URL": url})
    print(f"Langfuse: {url}. Sign in as lab@example.com, with LANGFUSE_PASSWORD from .env.", file=sys.stderr)
    return url


def forget(settings: Settings, project: Project) -> None:
    if is_own(settings, project):
        settings.save({"LANGFUSE_BASE_URL": ""})


def variables(settings: Settings) -> dict[str, str]:
    names = ("LANGFUSE_PASSWORD", "LANGFUSE_SALT", "LANGFUSE_SESSION_SECRET", "LANGFUSE_STORE_PASSWORD")
    seed = settings.secret("LANGFUSE_ENCRYPTION_SEED")
    return {name: settings.secret(name) for name in names} | {
        "LANGFUSE_ENCRYPTION_KEY": hashlib.sha256(seed.encode()).hexdigest(),  # it must be 64 hex digits
        "LANGFUSE_PUBLIC_KEY": settings.secret("LANGFUSE_PUBLIC_KEY", prefix="pk-lf-"),
        "LANGFUSE_SECRET_KEY": settings.secret("LANGFUSE_SECRET_KEY", prefix="sk-lf-"),
        "LANGFUSE_PORT": settings.get("LANGFUSE_PORT") or "3000",
    }
