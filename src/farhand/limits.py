"""The sizes past which Farhand refuses at once."""

MIB = 1024 * 1024

WHOLE_FILE_BYTES = 64 * MIB
"""A file that is read, written or edited in one piece."""

LISTING_ENTRIES = 200_000

COMMAND_BYTES = 120_000
"""Linux refuses a single argument over 128 KiB, and a command is one argument of `bash -c`."""

TYPED_CHARACTERS = 10_000
DRAG_POINTS = 200
SCROLL_PIXELS = 10_000
