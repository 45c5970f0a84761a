import re

from hypothesis import given
from hypothesis import strategies as st

from farhand.output.excerpt import Excerpting, fair_share

texts = st.lists(st.sampled_from(["word ", "é", "文", "\n", "x" * 300, "line\n" * 4000]), max_size=20).map(
    "".join
)


def excerpt_of(data, limit, size=65_536):
    excerpting = Excerpting(limit, "utf-8")
    for start in range(0, len(data), size):
        excerpting.add(data[start : start + size])
    return excerpting.finish(redacted=False)


@given(texts, st.integers(1, 3000), st.integers(0, 3000), st.integers(1000, 9000))
def test_a_cut_keeps_both_ends_within_the_limit_and_counts_the_rest(text, limit, less, size):
    data, limit_now = text.encode(), max(limit - less, 1)
    shown, is_cut = excerpt_of(data, limit, size).within(limit_now)

    assert is_cut == (len(data) > limit_now)
    assert len(shown.encode()) <= limit_now
    if gap := re.search(r"\[truncated: (\d+) bytes are left out here\]\n", shown):
        start, end = shown[: gap.start()], shown[gap.end() :]
        assert text.startswith(start[:-1])
        assert text.endswith(end)
        assert abs(len(data) - len((start + end).encode()) - int(gap[1])) <= 5  # a cut character is dropped
    else:
        assert text.endswith(shown)
        assert not is_cut or limit_now < 100


def test_outputs_that_differ_only_in_what_was_cut_are_not_equal():
    one, other = (excerpt_of(b"a" * 99_999 + middle + b"z" * 99_999, 100) for middle in (b"1", b"2"))
    assert one.within(100) == other.within(100)
    assert one.digest != other.digest


@given(st.lists(st.integers(0, 500), max_size=8), st.integers(0, 1000))
def test_a_share_is_the_largest_that_fits(sizes, total):
    share = fair_share(sizes, total)
    assert sum(min(size, share) for size in sizes) <= total
    assert share == max(sizes, default=0) or sum(min(size, share + 1) for size in sizes) > total
