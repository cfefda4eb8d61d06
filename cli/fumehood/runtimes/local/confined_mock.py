"""Runs the mock in a box with nothing in it but code. The sandbox builds its own."""

import runpy
import sys

from fumehood_core.confinement import Box, ConfinementError, code_paths, confine_self

if __name__ == "__main__":
    try:
        confine_self(Box(read=code_paths("fumehood_mock")))
    except ConfinementError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    runpy.run_module("fumehood_mock", run_name="__main__")
