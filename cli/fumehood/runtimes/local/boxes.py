"""What a job in each zone may touch."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fumehood.cleaning import our_reports, tenant_folders
from fumehood.lab import Lab, templates
from fumehood.runtimes.base import Mount, Zone
from fumehood_core.confinement import Box, code_paths

PACKAGES: dict[Zone, tuple[str, ...]] = {
    "agent": ("fumehood_agent", "fumehood_kb"),
    "assistant": ("fumehood_assistant", "fumehood_kb"),
    "grader": ("fumehood_eval",),
    "workbench": ("fumehood_workbench",),
}

# The warden measures a tool through /proc. The tool's box is narrower. Not all of /usr: labs live there.
_PROGRAMS = "/bin /sbin /usr/bin /usr/local/bin /usr/libexec /usr/share /etc/group /etc/passwd /dev/zero"
_FOR_TOOLS = [Path("/proc"), *map(Path, _PROGRAMS.split())]


def box_of(zone: Zone, lab: Lab, mounts: Sequence[Mount], sockets: Sequence[Path] = ()) -> Box:
    hidden = [lab.env_file, lab.state]
    hidden += set(tenant_folders(lab)).difference(mount.path for mount in mounts)
    if zone != "grader":
        hidden += [*our_reports(lab), lab.expectations, templates() / "eval"]
    box = Box(
        read=[*code_paths(*PACKAGES[zone]), *(mount.path for mount in mounts if not mount.writable)],
        write=[mount.path for mount in mounts if mount.writable],
        sockets=sockets,
        hidden=hidden,
        may_link=zone == "assistant" and any(mount.name == "index" and mount.writable for mount in mounts),
    )
    return replace(box, read=[*box.read, *_FOR_TOOLS], may_fork=True) if zone == "workbench" else box
