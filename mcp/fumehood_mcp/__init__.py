"""The sandboxed MCP server: the only code that parses a file format."""
