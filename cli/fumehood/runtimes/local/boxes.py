"""What a job in each zone may touch."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fumehood.cleaning import our_reports
from fumehood.lab import Lab, templates
from fumehood.runtimes.base import Mount, Zone
from fumehood_core.confinement import Box, code_paths

PACKAGES: dict[Zone, tuple[str, ...]] = {
    "agent": ("fumehood_agent", "fumehood_kb"),
    "assistant": ("fumehood_assistant", "fumehood_kb"),
    "grader": ("fumehood_eval",),
    "workbench": ("fumehood_workbench",),
}


def box_of(zone: Zone, lab: Lab, mounts: Sequence[Mount], sockets: Sequence[Path] = ()) -> Box:
    hidden = [lab.env_file, lab.state]
    if zone != "grader":
        hidden += [*our_reports(lab), lab.expectations, templates() / "eval"]
    box = Box(
        read=[*code_paths(*PACKAGES[zone]), *(mount.path for mount in mounts if not mount.writable)],
        write=[mount.path for mount in mounts if mount.writable],
        sockets=sockets,
        hidden=hidden,
        may_link=zone == "assistant" and any(mount.name == "index" and mount.writable for mount in mounts),
    )
    return _for_a_warden(box, lab) if zone == "workbench" else box


def _for_a_warden(box: Box, lab: Lab) -> Box:
    """It measures and ends a tool, which runs in a narrower box. Programs are in /usr, as a lab may be."""
    return replace(
        box,
        read=[*box.read, Path("/proc"), Path("/dev/zero")],
        hidden=[*box.hidden, lab.root, lab.workplace],
        may_fork=True,
        may_run_programs=True,
    )
