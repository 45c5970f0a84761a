"""The options of `remote_grep`, and what `remote_glob` leaves out."""

import os

import pytest

from tests.support.mcp import call, text_of


@pytest.fixture(params=[[], ["rg"]], ids=["ripgrep", "finder"])
def server(start_server, request):
    return start_server(hide=request.param).register()


async def test_context_a_limit_ignoring_case_and_counts(server, connect):
    server.put("/srv/app/a", "1\n2\nHit\n4\n5\n6\n7\nhit\nhit\n10\n")
    server.put("/srv/app/b\n", "hit")
    server.put("/srv/other/site.key", "before\nhit\n")
    async with connect() as client:

        async def grep(**arguments):
            return await call(client, "remote_grep", pattern="hit", **arguments)

        around = await grep(path="a", context=1, ignore_case=True, limit=1)
        counted = await grep(count=True, ignore_case=True)
        assert (
            text_of(await grep(path="a", context=1)) == "a\nLine 7- 7\nLine 8: hit\nLine 9: hit\nLine 10- 10"
        )
        assert text_of(await grep(path="a", count=True)) == "a: 2\n\nMatching lines: 2"
        assert text_of(await grep(count=True, include="*.c")) == "No matches found"
        assert "before" not in text_of(await grep(path="../other", context=1))

    assert text_of(around).startswith("a\nLine 2- 2\nLine 3: Hit\nLine 4- 4\n\n(Showing 1 of 3 matches.")
    assert around.structured_content["matches"] == [{"path": "a", "line_number": 3, "line": "Hit"}]
    assert [each["line"] for each in around.structured_content["context"]] == ["2", "4"]
    assert counted.structured_content["counts"] == [{"path": "a", "count": 3}, {"path": "b\n", "count": 1}]
    assert counted.structured_content["total"] == 4


async def test_a_search_says_which_links_it_skipped(server, connect):
    server.put("/srv/app/sites-available/shop", "listen 80\n")
    server.put("/srv/app/node_modules/x", "")
    server.local("/srv/app/sites-enabled").mkdir()
    for link in ("sites-enabled/shop", "node_modules/link"):
        server.local(f"/srv/app/{link}").symlink_to("../sites-available/shop")
    async with connect() as client:
        nothing, counted, some, named, none = [
            await call(client, "remote_grep", pattern="listen", **arguments)
            for arguments in (
                {"path": "sites-enabled"},
                {"path": "sites-enabled", "count": True},
                {},
                {"path": "sites-enabled/shop"},
                {"path": "sites-available"},
            )
        ]

    note = "Symlinks are not followed, so it skipped sites-enabled/shop. To search one, give it as path."
    assert text_of(nothing) == text_of(counted) == f"No matches found\n\n({note})"
    assert some.structured_content["note"] == note
    assert text_of(named) == text_of(none) == "sites-available/shop\nLine 1: listen 80"


async def test_a_glob_that_must_cut_leaves_out_ignored_files_first(server, connect):
    server.put("/srv/app/.gitignore", "build/\n")
    names = [f"{folder}/{number}.py" for folder in ("build", ".venv") for number in range(99)]
    for age, name in enumerate([*names, "z|\n/y.py", "src/main.py"]):
        os.utime(server.put(f"/srv/app/{name}", ""), ns=(age, 10**18 + age))
    async with connect() as client:
        found = (await call(client, "remote_glob", pattern="**/*.py")).structured_content

    assert found["paths"] == [*names[99:-1], "z|\n/y.py", "src/main.py"]
    assert found["total"] == 200
    assert "Ignored files are left out first" in found["note"]
