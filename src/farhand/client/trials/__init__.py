"""`farhand doctor ALIAS --thorough`: really using each ability on a server, and leaving nothing there."""
