"""Hosts that are booted through a process on another: other users, containers, and `--enter`."""
