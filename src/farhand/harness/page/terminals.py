"""A job's terminal, for the person to watch and type in."""

from farhand.harness.wire import Method

METHODS: dict[str, Method] = {}
