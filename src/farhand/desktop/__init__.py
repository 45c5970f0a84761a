"""Seeing the local desktop, and using a mouse and a keyboard on it."""
