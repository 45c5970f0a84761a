"""The `ssh` command line, its config, Tailscale, and what its failures mean."""
