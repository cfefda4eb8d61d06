"""A throwaway environment that is layered on the tests' own, to install plugins in."""

import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
JSON_PLUGIN = CHECKOUT / "examples" / "json-plugin"


def uv_program():
    path = f"{os.environ['PATH']}:{CHECKOUT}/.tools/bin"
    return shutil.which("uv", path=path) or pytest.skip("needs uv")


def uv(*arguments):
    done = subprocess.run([uv_program(), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@dataclass
class Environment:
    python: Path

    @classmethod
    def make(cls, folder):
        uv("venv", "--python", sys.executable, folder)
        [site] = folder.glob("lib/*/site-packages")
        (site / "base.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
        return cls(folder / "bin" / "python")

    def install(self, *arguments):
        uv("pip", "install", "--python", self.python, *arguments)

    def uninstall(self, name):
        uv("pip", "uninstall", "--python", self.python, name)
