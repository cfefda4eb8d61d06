"""Our own kinds and measuring tools. Their signatures need code, which is in the agent's `classify`."""

from fumehood_core import measurements
from fumehood_core.plugins.declarations import FileKind, SandboxTool


def _kind(module: str) -> FileKind:
    return FileKind.model_construct(read=f"fumehood_mcp.parsers.{module}:read")


def _tool(kind: str, module: str, result: type[measurements.Measurement]) -> SandboxTool:
    measure = f"fumehood_mcp.parsers.{module}:measure"
    return SandboxTool.model_construct(kind=kind, measure=measure, result=result)


# These are made unchecked, since building the checks would slow every run.
TEXT = _kind("text")
IMAGE = _kind("images")
PDF = _kind("pdf")
DOCUMENT = _kind("documents")
TABLE = _kind("tables")
EMAIL = _kind("mail")
ARCHIVE = FileKind.model_construct()
BINARY = FileKind.model_construct()

PROCESS_TEXT = _tool("text", "text", measurements.TextMeasurement)
PROCESS_IMAGE = _tool("image", "images", measurements.ImageMeasurement)
PROCESS_PDF = _tool("pdf", "pdf", measurements.PdfMeasurement)
PROCESS_DOCUMENT = _tool("document", "documents", measurements.DocumentMeasurement)
PROCESS_TABLE = _tool("table", "tables", measurements.TableMeasurement)
PROCESS_EMAIL = _tool("email", "mail", measurements.EmailMeasurement)
PROCESS_ARCHIVE = _tool("archive", "archives", measurements.ArchiveMeasurement)
PROCESS_BINARY = SandboxTool.model_construct(kind="binary", measure="", result=measurements.BinaryMeasurement)
"""It has no parser: the sandbox hashes each upload anyway."""
