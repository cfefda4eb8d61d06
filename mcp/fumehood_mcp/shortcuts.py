"""Hashing and plain UTF-8 involve no file format, so they need no child."""

from fumehood_core.kinds import EXTRACT_TOOL
from fumehood_core.measurements import BinaryMeasurement
from fumehood_core.parsed import Measured, Page
from fumehood_core.sandbox_messages import Reply
from fumehood_mcp.blob import Blob
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.plain_text import measure_text, plain_utf8
from fumehood_mcp.task import Task


def answer_without_a_parser(task: Task, blob: Blob) -> Reply | None:
    if task.tool == "process_binary":
        hashed = BinaryMeasurement(algorithm="sha256", hash=blob.hash.hexdigest(), bytes=blob.size)
        return Reply(measured=Measured(result=hashed.model_dump()))
    extracting = task.tool == EXTRACT_TOOL and task.order.kind == "text"
    if not blob.is_small or not (extracting or task.tool == "process_text"):
        return None
    if not (decoded := plain_utf8(blob.small)):
        return None
    if extracting:
        return Reply(extracted=Hidden().finish([Page(number=None, text=decoded.text)]))
    return Reply(measured=Measured(result=measure_text(decoded, blob.size).model_dump()))
