"""A private X11 desktop for the agent, where input is real and nothing can reach the person."""
