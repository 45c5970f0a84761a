"""The MCP front door: the catalogue and the file tools, over standard input and output."""
