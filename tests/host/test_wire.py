"""Seeded properties of framing and quoting."""

import os
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.host import errnos
from farhand.host.capture import Tail
from farhand.host.python import frames
from farhand.host.shell import records
from farhand.host.shell.wire import GarbageError, Message, Splitter, decode, encode, quote
from tests.support.processes import program

MARK = b"\xff0123abcd!"


def pieces_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.binary(max_size=4)).map(b"".join)


outputs = pieces_of(b"\xff", b"\n", MARK[:4], MARK[:-1]).filter(lambda data: MARK not in data)
words = st.text("abc019", min_size=1, max_size=8)
names = pieces_of(b"'", b'"', b"\\", b"\n", b"$nl", b"`", b" ", b"\x01", b"\x81", b"\x88", b"\xe4\xb8\xad")


@given(st.lists(st.tuples(outputs, st.builds(Message, words, words))), outputs, st.data())
def test_messages_and_output_part_exactly_however_the_stream_is_cut(pairs, rest, data):
    stream = b"".join(output + MARK + encode(" ".join(message)) + b"\n" for output, message in pairs) + rest
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    splitter, found, output = Splitter(MARK), [], b""
    for start, end in zip([0, *cuts], [*cuts, len(stream)], strict=True):
        for part in splitter.split(stream[start:end]):
            if isinstance(part, Message):
                found, output = [*found, (output, part)], b""
            else:
                output += part
    assert (found, output + splitter.held) == (pairs, rest)
    assert MARK.startswith(splitter.held)


def test_a_message_without_end_is_garbage():
    with pytest.raises(GarbageError):
        Splitter(MARK).split(MARK + b"x" * 600)


@pytest.mark.linux
@pytest.mark.parametrize("shell", [["dash"], ["bash", "--posix"], ["busybox", "sh"]], ids=" ".join)
@given(batch=st.lists(names.map(lambda name: name.replace(b"\0", b"")), min_size=1, max_size=20))
def test_a_quoted_word_is_one_line_that_a_shell_reads_back_exactly(shell, batch):
    line = encode("printf '%s\\0' " + " ".join(quote(decode(name)) for name in batch))
    worker = [program(shell[0]), *shell[1:], "-c", 'IFS= read -r request; eval "$request"']
    ran = subprocess.run(worker, input=line + b"\n", env={"nl": "\n"}, capture_output=True, check=True)
    assert ran.stdout.split(b"\0")[:-1] == batch


@given(st.lists(st.tuples(st.integers(1, 10), st.integers(0, 2**32 - 1), st.binary())))
def test_frames_in_a_row_come_apart_as_they_were_sent(sent):
    stream, received = b"".join(frames.pack(*frame) for frame in sent), []
    while stream:
        kind, call, length = frames.HEADER.unpack_from(stream)
        received.append((kind, call, stream[frames.HEADER.size :][:length]))
        stream = stream[frames.HEADER.size + length :]
    assert received == sent


fields = pieces_of(b"\0", b"\n", b"token", b"-rw 1 ", b" ", b"./a", b"/a", b"ELOOP")


@given(fields, fields)
def test_malformed_records_raise_only_what_the_driver_takes_for_garbage(resolved, stats):
    with suppress(ValueError):
        assert len(records.looks(["/a"], resolved, stats, "token")) == 1
    with suppress(ValueError):
        records.entries("/a", resolved, stats, "token")


@pytest.mark.linux
@pytest.mark.parametrize(
    ("complaint", "meaning"),
    [
        ("ESTALE", "Stale file handle"),
        ("mkdir: cannot create directory '/a: Is a directory': Permission denied", "Permission denied"),
        (
            "dd: error writing 'standard output': No space left on device 1+0 records in",
            "No space left on device",
        ),
        ("farhand: 1: cannot create /a/b: Directory nonexistent", "No such file or directory"),
    ],
)
def test_a_tools_complaint_becomes_the_error_that_it_names(complaint, meaning):
    assert os.strerror(errnos.from_complaint(complaint).errno) == meaning


def test_a_complaint_that_names_no_error_is_shown_as_text():
    assert "\x1b" not in str(errnos.from_complaint("odd \x1b[2J"))


@given(st.lists(st.binary()), st.integers(1, 30))
def test_a_tail_is_the_end_of_its_stream(chunks, limit):
    tail, whole = Tail(limit), b"".join(chunks)
    for chunk in chunks:
        tail.add(chunk)
    assert (tail.data, tail.truncated) == (whole[-limit:], len(whole) > limit)
