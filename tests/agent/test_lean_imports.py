import subprocess
import sys

SCRIPT = """
import sys
from fumehood_core.lean_imports import lean_imports
with lean_imports():
    import fumehood_agent.graph, fumehood_agent.tool_loop
print(sorted({"numpy", "langgraph_sdk.client", "langsmith.types.run"} & set(sys.modules)))
from langchain.agents import create_agent
from langgraph_sdk import get_client
print(create_agent.__name__, get_client.__name__)
"""


def test_what_no_run_uses_is_loaded_only_when_it_is_asked_for():
    printed = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True
    ).stdout
    assert printed.splitlines() == ["[]", "create_agent get_client"]
