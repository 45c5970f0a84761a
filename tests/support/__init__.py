"""Real servers, the real harness and a scripted model, all on loopback."""
