"""Signing in to a server from the page."""

from farhand.harness.wire import Method

METHODS: dict[str, Method] = {}
