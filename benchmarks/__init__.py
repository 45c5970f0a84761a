"""Speed and memory, measured. `scripts/benchmark` runs them."""
