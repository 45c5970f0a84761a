"""Farhand's own tools in the harness: each way through the gate, and the records it leaves."""

import json
import threading

from farhand.gate import audit
from farhand.servers import config
from tests.support.cli import farhand
from tests.support.model import use

TOKEN = "ghp_" + "a1B2" * 9


def run(command, server="box", **arguments):
    return use("remote_exec", server=server, command=command, **arguments)


def stages():
    return [(record.stage, record.outcome) for record in audit.recent(99)]


def test_the_gate_in_order(harness, server, project, configure):
    server.register("trusty", trusted=True).register("strict", trusted=True, always_ask=True)
    configure(read_only_allowlist=["touch listed"])
    server.put("/srv/home/notes", f"{TOKEN}\n")

    unknown, proved, listed, trusted, risky, strict, approved, declined, unanswered = harness.run(
        project,
        run("ls", "nowhere"),
        run("cat notes; exit 4"),
        run("touch listed"),
        run("touch trusted", "trusty"),
        run("rm -rf /srv/home", "trusty"),
        run("ls", "strict"),
        run(f"cat > approved\n# \x1b[2J {TOKEN}", cwd="/srv/home", stdin="line\n"),
        run("touch declined"),
        run("touch unanswered"),
        answers=["rejected", "rejected", "allowed-once", "rejected"],
    )

    assert [result.is_error for result in (proved, listed, trusted, approved)] == [False] * 4
    assert "No server is called 'nowhere'" in unknown.text
    assert "[exit code: 4]" in proved.text
    assert all("declined" in result.text for result in (risky, strict, declined))
    assert "nobody could be asked" in unanswered.text
    assert "declined" not in unanswered.text
    assert sorted(path.name for path in server.home.iterdir()) == ["approved", "listed", "notes", "trusted"]
    assert "recursive-delete" in harness.questions[0]
    for shown in ("box", "/srv/home", "cat > approved\\n\n# \\x1b[2J", "line\\n"):
        assert shown in harness.questions[2]
    assert TOKEN not in proved.text + harness.questions[2] + repr(audit.recent(99))
    assert stages() == [
        ("unknown-server", "refused"),
        ("read-only", "exited"),
        ("allowlist", "exited"),
        ("trusted", "exited"),
        ("high-risk", "declined"),
        ("always-ask", "declined"),
        ("person", "exited"),
        ("unproved", "declined"),
        ("unproved", "nobody-to-ask"),
    ]


def test_only_a_clear_auto_from_the_classifier_passes(harness, server, project, configure):
    configure(
        classifier={"provider": "deepseek-official", "model": "deepseek-flash"}, classify_timeout_ms=8000
    )
    released = threading.Event()

    def classify(request):
        asked = json.dumps(request["messages"])
        if "slow" in asked:
            released.wait()
        return "Probably auto, I think." if "vague" in asked else "auto"

    harness.model.aside = classify
    results = harness.run(project, run("touch clear"), run("touch vague"), run("touch slow"), run("rm -rf ."))
    released.set()

    assert [result.is_error for result in results] == [False, True, True, True]
    assert stages()[0] == ("classifier", "exited")
    assert len(harness.model.asides) == 3


def test_a_classifier_that_fails_leaves_it_to_a_person(harness, server, project, configure):
    configure(classifier={"provider": "no-such-provider", "model": "none"})

    harness.run(project, run("touch a"), run("touch b"), answers=["rejected", "allowed-once"])

    assert stages() == [("unproved", "declined"), ("person", "exited")]
    assert [path.name for path in server.home.iterdir()] == ["b"]


def test_the_permission_mode_counts(harness, server, project, configure):
    server.register("trusty", trusted=True)
    configure(classifier={"provider": "deepseek-official", "model": "deepseek-flash"})
    harness.model.aside = lambda _: "auto"

    [untrusted] = harness.run(project, run("touch a", "trusty"), mode="read-only")
    trusted, risky = harness.run(project, run("touch b"), run("rm -rf /srv/home"), mode="danger-full-access")

    assert untrusted.is_error
    assert not trusted.is_error
    assert "nobody could be asked" in risky.text
    assert [path.name for path in server.home.iterdir()] == ["b"]
    assert harness.model.asides == []


def test_tags_connections_and_new_destinations_each_take_one_approval(harness, start_server, project):
    first, second = (start_server().register(alias, tags=["web"]) for alias in ("one", "two"))
    new = start_server()
    route = {"host": f"{new.user}@127.0.0.1", "port": new.port, "key_path": str(new.key)}

    tagged, info, stranger, trusting, saved, _, by_default, deleted, orphaned = harness.run(
        project,
        run("touch both; echo done", "tag:web"),
        use("remote_server_info", server="one", refresh=True),
        use("ssh_exec", command="ls", **route),
        use("ssh_connections", action="save", label="new", trusted=True, **route),
        use("ssh_connections", action="save", label="new", **route),
        use("ssh_connections", action="use", label="new"),
        use("ssh_exec", command="pwd"),
        use("ssh_connections", action="delete", label="new"),
        use("ssh_exec", command="pwd"),
        answers=["allowed-once", "rejected", "allowed-once", "allowed-once"],
    )

    assert "== one, two ==\ndone\n" in tagged.text
    assert (first.home / "both").exists()
    assert (second.home / "both").exists()
    assert "one, two" in harness.questions[0]
    assert "neither registered nor in the ssh config" in harness.questions[1]
    assert [result.is_error for result in (info, stranger, trusting, saved, deleted)] == [0, 1, 1, 0, 0]
    assert "/srv/home" in by_default.text
    assert "Give a host or a connection" in orphaned.text
    assert new.logins() == 1
    assert list(config.load().servers) == ["one", "two"]


def test_a_conversation_with_our_records_reopens_after_farhand_is_removed(harness, server, project, isolated):
    plain = {"root": str(isolated / "dsh/sessions"), "compression": "none"}
    harness.patches.append({"id": "session-persistence-jsonl", "config": plain})
    harness.run(project, run("echo remembered"), run("touch refused"))
    [log] = isolated.glob("dsh/sessions/**/session*.jsonl")
    assert log.read_text().count("plugin:farhand/exec") == 2

    farhand("install", "--uninstall")
    harness.run(project, options=["--session-id", log.parent.name])

    [request] = harness.model.requests
    assert "remembered" in json.dumps(request["messages"])
    assert "remote_exec" not in [tool["name"] for tool in request["tools"]]
