"""The front door for the DeepSeek Harness: the stdio bridge, the installer and the JavaScript bundle."""
