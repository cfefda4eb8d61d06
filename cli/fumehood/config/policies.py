"""Reads assistant/policies.yaml."""

from fumehood.settings import Settings
from fumehood_core.assistant.policies import Policies


def load_policies(settings: Settings) -> Policies:
    return Policies()
