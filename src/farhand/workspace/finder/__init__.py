"""Stands in for ripgrep 15 on a server without it. Runs there from memory: Python 3.8, standard library."""
