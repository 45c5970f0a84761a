"""The command line. It translates and decides nothing; heavy imports wait until a command needs them."""
