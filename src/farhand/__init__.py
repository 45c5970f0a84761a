"""Farhand gives an AI agent hands on other machines and on the desktop."""

__version__ = "0.1.0"
