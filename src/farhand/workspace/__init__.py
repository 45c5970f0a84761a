"""Which machine a path is on, the write fence, text edits and search."""
