"""`Client`, and its operations. Each of them takes the one road in `road.py`."""
