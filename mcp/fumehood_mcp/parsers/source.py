"""One file, as a parser sees it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedReader
from typing import BinaryIO

from fumehood_core.limits import Limits
from fumehood_core.measurements import Measurement
from fumehood_core.parsed import Measured
from fumehood_mcp.hidden import Hidden
from fumehood_mcp.task import Task

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


@dataclass
class Source:
    file: BufferedReader
    size: int
    task: Task
    members: BinaryIO
    """Where `unpack` lays the members' bytes."""
    renew_deadline: Callable[[], object]
    hidden: Hidden = field(default_factory=Hidden)
    thumbnail: bytes | None = None

    @property
    def limits(self) -> Limits:
        return self.task.limits

    def head(self, count: int) -> bytes:
        return os.pread(self.file.fileno(), count, 0)

    def whole(self) -> bytes:
        return self.rewound().read()

    def rewound(self) -> BufferedReader:
        self.file.seek(0)
        return self.file

    def measured(self, measurement: Measurement) -> Measured:
        return Measured(result=measurement.model_dump(), thumbnail=self.thumbnail)
