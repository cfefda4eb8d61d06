"""What a benchmark measured."""

import os
import platform

from pydantic import BaseModel, Field


class Sample(BaseModel):
    items: int
    seconds: float
    cpu_seconds: dict[str, float]
    """By process."""
    peak_mb: dict[str, float]
    """By process. Of several with one name, the largest."""
    model_calls: int


class Figures(BaseModel):
    cores: int = Field(default_factory=lambda: len(os.sched_getaffinity(0)))
    python: str = Field(default_factory=platform.python_version)
    load_before: float
    cases: dict[str, list[Sample]] = {}

    def median(self, case: str) -> Sample:
        """The run whose wall time is the median, or the slower of the middle two."""
        samples = sorted(self.cases[case], key=lambda sample: sample.seconds)
        return samples[len(samples) // 2]
