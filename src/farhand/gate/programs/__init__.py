"""What the data files say of each program, and the judging of a command line by it."""
