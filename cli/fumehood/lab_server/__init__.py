"""`fumehood mcp`: the lab, for any MCP client."""
