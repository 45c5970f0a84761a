"""What runs on the server for a terminal job. It keeps to the standard library of Python 3.8."""
