"""LanceDB, imported in half the time: without its client for remote catalogues, which we never use."""

from fumehood_core.lean_imports import lean_imports

with lean_imports("lance_namespace_urllib3_client"):
    from lancedb import AsyncConnection, AsyncTable, col, connect_async
    from lancedb.index import FTS, IvfRq
    from lancedb.query import MatchQuery

__all__ = ["FTS", "AsyncConnection", "AsyncTable", "IvfRq", "MatchQuery", "col", "connect_async"]
