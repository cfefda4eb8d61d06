"""Serves the mock where the runtime says."""

import os
import sys

from fumehood_core.errors import SetupError
from fumehood_core.serving import listening_sockets, serve
from fumehood_mock.app import application
from fumehood_mock.model import MockModel
from fumehood_mock.settings import read_settings


def main() -> int:
    try:
        settings = read_settings(os.environ)
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    serve(application(MockModel(settings)), listening_sockets())
    return 0


if __name__ == "__main__":
    sys.exit(main())
