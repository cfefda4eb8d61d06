"""Web fetch, as an MCP server that runs apart from the lab and is off by default."""
