"""Boxes that the Linux kernel enforces, with Landlock for files and seccomp for everything else."""

from fumehood_core.confinement.box import Box, ConfinementError
from fumehood_core.confinement.code import code_paths
from fumehood_core.confinement.entering import confine_self, prove_confinement
from fumehood_core.confinement.starting import start_confined

__all__ = ["Box", "ConfinementError", "code_paths", "confine_self", "prove_confinement", "start_confined"]
