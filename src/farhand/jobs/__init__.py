"""Detached commands that outlive us."""
