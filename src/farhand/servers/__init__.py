"""The registry of servers, imports and secrets."""
