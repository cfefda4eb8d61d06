"""What is kept of a model's reply."""

from langchain_core.messages import AIMessage

from fumehood_assistant.chat.replies import tidy


def test_an_invented_tools_name_cannot_spoil_later_requests():
    names = ["multi_tool_use.parallel", "x" * 99, "fetch-fetch"]
    reply = AIMessage("", tool_calls=[{"id": name, "name": name, "args": {}} for name in names])
    [kept] = tidy(reply, 9, last=False)
    assert [call["name"] for call in kept.tool_calls] == ["multi_tool_use_parallel", "x" * 64, "fetch-fetch"]
