"""The one catalogue of model tools, which the harness plugin and the MCP server both publish."""
