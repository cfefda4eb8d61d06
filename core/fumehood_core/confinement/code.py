"""The files that a Python program needs in order to run."""

import importlib.util
import site
import sys
import sysconfig
from pathlib import Path

from fumehood_core.plugins.entries import plugin_entries

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/nix/store",
    "/etc/ld.so.cache",
    # Public data that libraries open unasked, and fail on when it exists but cannot be read.
    "/dev/urandom",
    "/etc/apache2/mime.types",
    "/etc/debian_version",
    "/etc/httpd/conf/mime.types",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/pki/ca-trust",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/usr/share/ca-certificates",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
)


def code_paths(*package_names: str) -> tuple[Path, ...]:
    """The interpreter, its libraries, `fumehood_core` and these packages. Nothing else of a checkout."""
    places = [
        *_SYSTEM,
        sys.executable,
        f"{sys.prefix}/pyvenv.cfg",
        f"{sys.base_prefix}/{sys.platlibdir}",
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
    ]
    if site.ENABLE_USER_SITE:
        places.append(site.getusersitepackages())
    for name in ("fumehood_core", *package_names):
        package = importlib.util.find_spec(name)
        if package is None or package.submodule_search_locations is None:
            raise ModuleNotFoundError(f"No package named {name!r}", name=name)
        places.extend(package.submodule_search_locations)
    # An environment may be layered on another, and a plugin may be an editable install.
    places.extend(folder for folder in sys.path if folder.endswith("site-packages"))
    for entry in plugin_entries():
        places.extend(map(str, (entry.metadata, *entry.code())))
    return tuple(dict.fromkeys(path.resolve() for path in map(Path, places) if path.exists()))
