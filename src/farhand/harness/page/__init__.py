"""What the harness's web page can ask of Farhand."""

from farhand.harness.wire import Method

METHODS: dict[str, Method] = {}
