"""`sandbox_permissions`: the harness asks the person for a wider mode, and the answer is recorded."""

from farhand.gate import audit
from tests.support.cli import farhand
from tests.support.model import bash, use

WIDER = {"sandbox_permissions": "danger-full-access", "justification": "It must."}


def test_each_answer_is_recorded_as_what_it_was(harness, server, mirror):
    steps = [bash("rm -rf /srv/home", **WIDER), use("write", file_path="../new", content="x", **WIDER)]

    harness.run(mirror, *steps * 3, answers=["rejected"] * 2 + ["unavailable"] * 2 + ["allowed-once"] * 2)

    asked, allowed = (
        f"{who} danger-full-access for this one call" for who in ("it asks for", "the person allowed")
    )
    assert [(each.tool, each.stage, each.reason, each.outcome) for each in audit.recent(9)] == [
        ("bash", "person", asked, "declined"),
        ("write", "person", asked, "declined"),
        ("bash", "person", asked, "nobody-to-ask"),
        ("write", "person", asked, "nobody-to-ask"),
        ("bash", "person", allowed, "exited"),
        ("write", "person", allowed, "done"),
    ]
    assert harness.questions == harness.questions[:2] * 3
    assert harness.questions[1].splitlines() == [
        "Server: box ·",
        "Asked because: it writes outside the workspace; it asks for danger-full-access for this one call ·",
        "The agent says: It must. ·",
        "Diff:",
        "@@ -0,0 +1 @@",
        "+x ·",
        "write: create /srv/new with 1 bytes",
    ]
    assert (server.home.exists(), server.local("/srv/new").read_text()) == (False, "x")


def test_nobody_is_asked_about_an_edit_that_cannot_be_made(harness, start_server):
    server = start_server(unprivileged=True).register()
    server.put("/srv/app/x", "")
    server.put("/srv/locked", "text").chmod(0o444)
    server.put("/srv/open", "text")
    server.put("/srv/prod.env", "text")

    _, _, locked, unmatched, fenced = harness.run(
        farhand("open", "box:/srv/app").stdout.strip(),
        use("read", file_path="../locked"),
        use("read", file_path="../open"),
        use("edit", file_path="../locked", old_string="text", new_string="new", **WIDER),
        use("edit", file_path="../open", old_string="absent", new_string="new", **WIDER),
        use("write", file_path="../prod.env", content="new"),
        answers=[],
    )

    assert "permission denied" in locked.text
    assert "old_string was not found" in unmatched.text
    assert "denied under workspace-write" in fenced.text
    assert harness.questions == []


def test_an_approved_search_shows_the_lines(harness, server, mirror):
    server.put("/srv/prod.env", "NAME=value\n")

    [found] = harness.run(mirror, use("grep", pattern="NAME", path="../prod.env"), answers=["allowed-once"])

    assert "NAME=value" in found.text
    assert [(each.tool, each.stage, each.outcome) for each in audit.recent(9)] == [("grep", "person", "done")]
