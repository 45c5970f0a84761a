"""The Python driver's far side. Python 3.8, standard library only; it lives in the server's memory."""
