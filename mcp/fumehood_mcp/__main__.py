"""`python -m fumehood_mcp`: confine, prove it, then serve."""

import os
import resource
import sys

from fumehood_core import wiring
from fumehood_core.confinement import confine_self, prove_confinement
from fumehood_core.errors import SetupError
from fumehood_core.serving import listening_sockets, serve
from fumehood_mcp.boxes import parser_box
from fumehood_mcp.children import Children


def main() -> None:
    token = os.environ.get(wiring.SANDBOX_TOKEN)
    if not token or wiring.LISTEN not in os.environ:
        raise SetupError(
            f"Set {wiring.SANDBOX_TOKEN} and {wiring.LISTEN}, or start the sandbox with `fumehood up`."
        )
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # each large upload holds one
    sockets = listening_sockets()
    children = Children()  # its parent loads the parsers while this process loads the SDK

    from fumehood_mcp.app import build_app

    app = build_app(token, children)
    confine_self(parser_box())  # the parent is running by now, so this needs no more than a parser
    prove_confinement()
    children.wait_until_ready()
    serve(app, sockets)


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
