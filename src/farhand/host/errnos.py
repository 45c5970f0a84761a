"""A server's refusal as this machine's `OSError`. Systems agree on names, not on numbers or wordings."""

import errno

from farhand.text import visible

# The first wording is the one we show. The others are those of the BSDs, musl, dash and BusyBox.
_WORDINGS = {
    "EACCES": ("Permission denied",),
    "EBUSY": ("Device or resource busy", "Resource busy", "Device busy"),
    "EDQUOT": ("Disk quota exceeded", "Disc quota exceeded", "Quota exceeded"),
    "EEXIST": ("File exists",),
    "EFBIG": ("File too large", "File size limit exceeded"),
    "EINVAL": ("Invalid argument",),
    "EIO": ("Input/output error", "I/O error"),
    "EISDIR": ("Is a directory",),
    "ELOOP": ("Too many levels of symbolic links", "Symbolic link loop"),
    "ENAMETOOLONG": ("File name too long", "Filename too long"),
    "ENOENT": ("No such file or directory", "Directory nonexistent", "nonexistent directory"),
    "ENOSPC": ("No space left on device",),
    "ENOTDIR": ("Not a directory",),
    "EPERM": ("Operation not permitted",),
    "EROFS": ("Read-only file system",),
    "ESTALE": ("Stale file handle", "Stale NFS file handle"),
    "ETXTBSY": ("Text file busy",),
}


def named(name: str, message: str | None = None) -> OSError:
    # Not from `errno.errorcode`, where Windows lists some of these under names of its own.
    number = getattr(errno, name, errno.EIO) if name.startswith("E") else errno.EIO
    return OSError(number, visible(message) if message else _WORDINGS.get(name, (name,))[0])


def from_complaint(complaint: str) -> OSError:
    """The error for an errno's name, or for what a tool said in the C locale."""
    for line_end in reversed(complaint.split(": ")):
        for name, wordings in _WORDINGS.items():
            if line_end == name or line_end.startswith(wordings):
                return named(name)
    return named("EIO", complaint)
