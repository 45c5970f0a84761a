"""The sizes past which Farhand refuses at once."""

MIB = 1024 * 1024

WHOLE_FILE_BYTES = 64 * MIB
"""A file that is read, written or edited in one piece."""

LISTING_ENTRIES = 200_000
"""The names in one folder."""

FRAME_BYTES = 4 * MIB
"""One request to the Python driver, or one reply. Content and output travel in many smaller frames."""

TAR_HEADER_BYTES = 16 * MIB
"""What describes one file of a download: its name, its attributes and the map of its holes."""

COMMAND_BYTES = 120_000
"""Linux refuses a single argument over 128 KiB, and a command is one argument of `bash -c`."""

PROVED_JOB_LOG_BYTES = 64 * MIB
"""The log of a job that runs unasked because it only reads. The job is killed when it gets there."""

RESUME_SECONDS = 600
"""How long a command goes on without its link."""

TYPED_CHARACTERS = 10_000
DRAG_POINTS = 200
SCROLL_PIXELS = 10_000
WINDOW_PIXELS = 10_000
LAUNCH_CHARACTERS = 8000
"""Windows' command interpreter takes little more."""

PROVED_COMMAND_CHARACTERS = 10_000
"""A longer command is still searched for high risks, but never proved read-only."""

GATE_DEPTH = 32
"""Blocks, quotes, substitutions and wrappers inside one another, in one command."""

GATE_STEPS = 20_000
"""Words read, words expanded and paths checked, in one command."""

KEPT_FILE_BYTES = 16 * MIB
"""A file whose change can be undone."""

KEPT_COPY_BYTES = 256 * MIB
"""What is kept of the files that one copy replaces."""

KEPT_BYTES = 1024 * MIB
"""All change sets on this machine; and a workspace that has checkpoints, whose store may be twice that."""

KEPT_DAYS = 14
CHECKPOINT_FILES = 100_000
CHECKPOINT_SECONDS = 120

WATCHED_JOB_SECONDS = 600
"""After this long, what a job has changed cannot be told from what its user has."""
