"""Reading shell text: its words, its structure, and what its words expand to."""
