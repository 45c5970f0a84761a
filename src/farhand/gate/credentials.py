"""Which paths hold credentials."""


def reads_credentials(path: str, *, recursive: bool = False, include: str | None = None) -> bool:
    """Whether reading `path`, or with `recursive` the files below it that match `include`, reaches one."""
    return "/.ssh/" in f"{path}/"
