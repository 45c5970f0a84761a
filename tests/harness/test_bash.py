"""The harness's `bash` on the server where the workspace was opened."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from farhand.gate import audit
from tests.support import processes
from tests.support.model import bash, use
from tests.support.relay import Relay


def sleepers(server):
    return processes.those(server.session_processes(), lambda each: each.cmdline() == ["sleep", "300"])


def job_in(result):
    return re.search(r"bash-\w+", result.text)[0]


def test_background_jobs_and_timeouts_behave_as_they_do_locally(harness, server, mirror, monkeypatch):
    monkeypatch.setenv("ONLY_HERE", "leaked")

    def kill_the_first(model):
        processes.wait_until(lambda: len(sleepers(server)) == 3)
        return use("job_kill", job_id=job_in(model.results[0]))

    def once_its_group_has_ended(_):
        processes.wait_until(lambda: len(sleepers(server)) == 1)
        return bash("env")

    started, promoted, _, environment = harness.run(
        mirror,
        bash("sleep 300 & sleep 300", run_in_background=True),
        bash("echo begun; sleep 300", timeoutMs=300),
        kill_the_first,
        once_its_group_has_ended,
    )

    assert "started background job" in started.text
    assert job_in(promoted) != job_in(started)
    assert not re.search("ONLY_HERE|DSH_|DEEPSEEK|FARHAND", environment.text)
    assert not any("[sandbox" in result.text for result in harness.model.results)
    processes.wait_until(lambda: not server.session_processes())


def test_workspace_write_asks_only_about_high_risk_beyond_the_workspace(harness, server, mirror):
    server.put("/srv/app/build/out", "")
    server.put("/srv/precious/data", "")
    server.put("/srv/spare/data", "")

    routine, declined, approved = harness.run(
        mirror,
        bash("rm -rf build && chmod +x main.py && echo done > log"),
        bash("rm -rf ../precious"),
        bash("rm -rf spare", workdir="ssh://box/srv"),
        answers=["rejected", "allowed-once"],
    )

    assert not routine.is_error
    assert "declined" in declined.text
    assert not approved.is_error
    assert sorted(path.name for path in server.disk.iterdir()) == ["app", "home", "precious"]
    assert len(harness.questions) == 2
    assert [(record.stage, record.outcome, record.exit_code) for record in audit.recent(9)] == [
        ("home", "exited", 0),
        ("high-risk", "declined", None),
        ("person", "exited", 0),
    ]


def test_always_ask_applies_at_home_except_with_full_access(harness, server, mirror, configure):
    configure(always_ask=True)
    server.put("/srv/old/file", "")

    [refused] = harness.run(mirror, bash("ls"))
    [ran] = harness.run(mirror, bash("rm -rf /srv/old"), mode="danger-full-access")

    assert "nobody could be asked" in refused.text
    assert not ran.is_error
    assert not server.local("/srv/old").exists()


def test_read_only_runs_only_proved_commands_until_a_person_widens_it(harness, server, mirror):
    wider = {"sandbox_permissions": "workspace-write", "justification": "To build."}

    proved, refused, unjustified, denied, granted = harness.run(
        mirror,
        bash("cat main.py | wc -l"),
        bash("touch a"),
        bash("touch b", sandbox_permissions="workspace-write"),
        bash("touch c", **wider),
        bash("touch d", **wider),
        mode="read-only",
        answers=["rejected", "allowed-once"],
    )

    assert proved.text.strip() == "1"
    assert "read-only mode" in refused.text
    assert [result.is_error for result in (unjustified, denied, granted)] == [True, True, False]
    assert sorted(path.name for path in server.local("/srv/app").iterdir()) == ["d", "main.py"]


def test_moving_to_another_server_does_not_make_it_home(harness, start_server, mirror):
    other = start_server().register("other")
    other.put("/srv/app/readme", "public\n")
    other.put("/srv/home/.ssh/id_ed25519", "private\n")
    other.local("/srv/app/innocent").symlink_to("/srv/home/.ssh/id_ed25519")
    harness.model.delegated = {"A task": [bash("touch by-subagent"), "Done."]}

    _, by_subagent, _, proved, *refused = harness.run(
        mirror,
        use("subagent", description="Go", prompt="A task", cwd="ssh://other/srv/app"),
        harness.model.once_delegated(use("working_directory", cd="ssh://other/srv/app")),
        bash("cat readme"),
        bash("touch direct"),
        use("read", file_path="innocent"),
        use("grep", pattern="private", path="../home/.ssh"),
        use("write", file_path="written", content="x"),
        answers=["rejected"] * 3,
    )

    assert "Not run on other" in by_subagent.text
    assert "nobody could be asked" in by_subagent.text
    assert "public" in proved.text
    assert all(result.is_error for result in refused)
    assert len(harness.questions) == 3
    assert "private\\n" not in json.dumps(harness.model.requests[-1])
    assert sorted(path.name for path in other.local("/srv/app").iterdir()) == ["innocent", "readme"]


def test_ssh_exec_on_the_workspaces_server_gets_the_same_verdict(harness, server, mirror):
    def touch(name):
        return use("ssh_exec", connection="box", command=f"touch {name}")

    [refused] = harness.run(mirror, touch("refused"), mode="read-only", answers=[])
    assert "read-only mode runs only commands proved read-only" in refused.text
    harness.run(mirror, touch("ran"), answers=[])

    assert harness.questions == []
    assert [(server.home / name).exists() for name in ("refused", "ran")] == [False, True]


def test_a_stop_over_a_frozen_link_is_not_said_to_have_worked(harness, start_server, project):
    """The workspace is local: the harness gives up a turn when it cannot look at its workspace."""
    server = start_server()
    with closing(Relay(server.port)) as link:
        server.register(port=link.port)

        def stop_it(model):
            processes.wait_until((server.home / "up").exists)
            link.freeze()
            return use("job_kill", job_id=job_in(model.results[0]))

        *_, output = harness.run(
            project,
            bash("touch up; sleep 300", workdir="ssh://box/srv/home", run_in_background=True),
            stop_it,
            lambda model: use("job_output", job_id=job_in(model.results[0]), wait=True),
            mode="danger-full-access",
        )

    assert "it may still be running" in output.text
    assert audit.recent(1)[0].outcome == "unknown"


def test_a_timeout_that_kills_holds_while_the_link_is_down(harness, start_server, project):
    """Without its jobs service, the harness kills a command at its timeout instead of keeping it."""
    harness.patches.append({"id": "jobs", "disabled": True})
    server = start_server()

    def stay_down_until_it_has_ended():
        processes.wait_until(lambda: sleepers(server))
        link.go_down()
        processes.wait_until(lambda: not sleepers(server))
        link.come_back()

    with closing(Relay(server.port)) as link, ThreadPoolExecutor() as threads:
        server.register(port=link.port)
        outage = threads.submit(stay_down_until_it_has_ended)
        [result] = harness.run(
            project,
            bash("sleep 300", workdir="ssh://box/srv/home", timeoutMs=4000),
            mode="danger-full-access",
        )
        outage.result()
    assert "timed out" in result.text
