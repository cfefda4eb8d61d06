"""Workers on the session's lab."""

import pytest


@pytest.fixture
def start_worker(lab):
    """Returns the command's process, once its workers have joined."""
    started = []

    def start(*flags, count=1, **variables):
        started.append(process := lab.start("worker", lab.input, "--scale", count, *flags, **variables))
        seen = ""
        while seen.count("Ready to work") < count:
            line = process.stderr.readline()
            assert line, seen
            seen += line
        return process

    yield start
    for process in started:
        process.terminate()
        process.communicate(timeout=60)
