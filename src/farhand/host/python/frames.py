"""The wire format, shared by both ends: a header (kind, call, length), then that many bytes."""

import struct

HEADER = struct.Struct(">BII")
COUNT = struct.Struct(">I")
CHUNK = 256 * 1024

CALL = 1  # to the server: JSON [operation, window, arguments]
INPUT = 2  # to the server: bytes for the call; none means end of input
STOP = 3  # to the server: end the call's command and report how it ended
ABANDON = 4  # to the server: nobody waits for this call any more
STDOUT = 5  # to the client
STDERR = 6  # to the client
RESULT = 7  # to the client: JSON; the call is over
ERROR = 8  # to the client: JSON [errno name, message]; the call is over
CREDIT = 9  # a COUNT of bytes: to the server, how many more it may send; to the client, how many it consumed
PING = 10  # both ways: the server echoes it
RECEIPT = 11  # both ways: a COUNT of the frames of lasting calls that have arrived
FAREWELL = 12  # to the client: the driver is ending
TERMS = 13  # to the server: JSON, the arguments of `link.allow_resuming`

LASTING = 1 << 31
"""A bit of a call's number. Such a call outlives a lost link, so its frames are kept until they arrive."""


def pack(kind: int, call: int, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, call, len(payload)) + payload
