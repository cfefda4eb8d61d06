"""A build hook that packs the built-in lab into the wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackTemplates(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # copies of a checkout's input and expectations would be open to every box
            return
        lab = runpy.run_path(str(Path(self.root, "cli", "fumehood", "lab.py")))
        for name in (*lab["LAB_FILES"], *lab["IMAGE_FILES"]):
            build_data["force_include"][name] = f"fumehood/templates/{name}"
