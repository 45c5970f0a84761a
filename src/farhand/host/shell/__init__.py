"""The shell driver's parts. The `.sh` files are its far side: POSIX `sh`, kept in the server's memory."""
