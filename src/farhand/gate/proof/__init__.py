"""Following a command through the shell: the proof that it only reads, and the search for high risks."""
