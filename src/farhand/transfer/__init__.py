"""Copying files and folders: to a server, from one, and between two."""
