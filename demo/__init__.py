"""What `scripts/demo` runs: the harness's web UI on a practice server, all gone on exit."""
