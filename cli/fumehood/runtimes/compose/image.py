"""Builds the zones' image. Its tag is a digest of what goes in, so a change of code is never missed."""

import hashlib
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from fumehood.runtimes.compose.docker import docker
from fumehood.runtimes.compose.site import files_below, site_files
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.parser_version import ocr_installed

ZONES = ("agent", "assistant", "core", "eval", "fetch", "gateway", "kb", "mcp", "mock", "workbench", "worker")


def ensure_image(settings: Settings) -> str:
    lock = "requirements-ocr.lock" if ocr_installed() else "requirements.lock"
    options = [f"--build-arg=LOCK={lock}"]
    if base := settings.get("BASE_IMAGE"):
        options.append(f"--build-arg=BASE_IMAGE={base}")
    files = {name: settings.lab.file(name).read_bytes() for name in ("Dockerfile", lock)} | _code()
    files |= {f"site/{name}": content for name, content in site_files(files[lock].decode(), lock).items()}
    tag = f"fumehood:{hashlib.sha256(repr((options, files)).encode()).hexdigest()[:16]}"
    if not docker("images", "--quiet", tag):
        if network := settings.get("BUILD_NETWORK"):
            options.append(f"--network={network}")
        _build(tag, files, options, settings.lab.state_folder("logs") / "build.log")
    return tag


def _code() -> dict[str, bytes]:
    """The installed packages, laid out as in a checkout, so that a wheel builds the same image."""
    files: dict[str, bytes] = {}
    for zone in ZONES:
        package = find_spec(f"fumehood_{zone}")
        assert package and package.origin
        code = files_below(Path(package.origin).parent)
        files |= {f"{zone}/{name}": content for name, content in code.items()}
    return files


def _build(tag: str, files: dict[str, bytes], options: list[str], log: Path) -> None:
    print(f"Building the image. The first build takes some minutes; {log} follows it.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as context, log.open("wb") as sink:
        for name, content in files.items():
            path = Path(context, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for path in Path(context).rglob("*"):  # whatever the umask, the zones' user must read these
            path.chmod(0o755 if path.is_dir() else 0o644)
        command = ["docker", "build", "--force-rm", "--tag", tag, *options, context]
        failed = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink).returncode
    if failed:
        ending = "\n".join(log.read_text(errors="replace").splitlines()[-12:])
        raise SetupError(
            f"The image did not build:\n{ending}\nWithout a registry, set BASE_IMAGE to a Debian image "
            "that you have. If the build cannot reach its packages, try BUILD_NETWORK=host."
        )
