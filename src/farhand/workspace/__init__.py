"""Which machine a path is on, its files, text edits and search."""
