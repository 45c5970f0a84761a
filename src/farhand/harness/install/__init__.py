"""Putting the bundle into the harness's profiles, and taking it out."""
