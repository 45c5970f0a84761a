"""The open forwards, and opening one for a job's port."""

from farhand.harness.wire import Method

METHODS: dict[str, Method] = {}
