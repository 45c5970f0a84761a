"""One connected server: the `Host` protocol and its two drivers."""
