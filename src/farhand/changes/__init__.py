"""What a model has changed on a server: keeping it, finding it after a command, and putting it back."""
