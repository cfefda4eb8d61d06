"""Starts the agent, and ends it, as quickly as Python can."""

import gc
import os

if __name__ == "__main__":
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # looking for them reads every installed package
    gc.set_threshold(50_000)  # the default keeps looking through the imports and the items in flight

    from fumehood_agent.main import main

    os._exit(main())  # everything is written; unloading LangChain would only take time
