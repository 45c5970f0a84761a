"""A port of a server, offered on this machine's loopback."""
