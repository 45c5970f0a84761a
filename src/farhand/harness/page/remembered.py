"""What people have allowed for the rest of a conversation."""

from farhand.harness.wire import Method

METHODS: dict[str, Method] = {}
