"""Counts the tokens of every model call below a graph."""

from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler


class Meter(AsyncCallbackHandler):
    """LangChain's own counts only the replies that name their model."""

    run_inline = True
    input_tokens = output_tokens = 0

    async def on_llm_end(self, response: Any, **_: Any) -> None:
        if used := response.generations[0][0].message.usage_metadata:
            self.input_tokens += used["input_tokens"]
            self.output_tokens += used["output_tokens"]
