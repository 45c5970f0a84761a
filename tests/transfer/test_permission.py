"""What the model may copy."""

from dataclasses import dataclass, field

import pytest

from farhand.errors import CopyError, InputError, RefusedError
from farhand.gate import audit
from farhand.gate.caller import Caller
from farhand.servers import registry
from tests.transfer.trees import make, texts

FULL = "danger-full-access"
OUTSIDE = "it writes outside the workspace"
SENDS = "it sends local files from outside the workspace"


@dataclass(kw_only=True)
class Person(Caller):
    answer: str = "declined"
    meanwhile: object = None
    questions: list = field(default_factory=list)
    reports: list = field(default_factory=list)

    async def ask(self, question):
        self.questions.append(question)
        if self.meanwhile:
            self.meanwhile()
        return self.answer

    async def progress(self, done, total, message):
        self.reports.append((done, total))


@pytest.fixture
async def world(server, client, tmp_path):
    """A local workspace and a remote one, each with a way out."""
    server.register("other")
    for root in (tmp_path, server.disk):
        make(
            root, {"app/file": "x", "app/.env": "x", "app/sub/file": "x", "out/file": "x", "out/id_rsa": "x"}
        )
        (root / "app/door").symlink_to("../out")
        (root / "app/harmless").symlink_to("../out/id_rsa")
    return {
        "local": str(tmp_path / "app"),
        "remote": (await client.folders.open("box", "/srv/app")).mirror,
    }


def copy(client, caller, source, destination, **more):
    arguments = {"source": source, "destination": destination, **more}
    return client.acting_for(caller).call_tool("remote_copy", arguments)


async def test_what_runs_and_what_asks(world, client, tmp_path):
    for workspace, mode, source, destination, reasons in [
        ("local", "workspace-write", "box:/srv/out/file", "got", []),
        ("local", "workspace-write", "box:/srv/out/file", "../got", [OUTSIDE]),
        ("local", "workspace-write", "box:/srv/out/file", "door", [OUTSIDE]),
        ("local", "workspace-write", "box:/srv/out/id_rsa", "sub/file", ["credential-read"]),
        ("local", "workspace-write", "box:/srv/app/harmless", "got", ["credential-read"]),
        ("local", "workspace-write", "file", "box:/srv/got", [OUTSIDE]),
        ("local", "workspace-write", "door/id_rsa", "box:/srv/got", ["credential-read", SENDS, OUTSIDE]),
        ("local", FULL, "file", "box:/srv/got", []),
        ("local", FULL, "box:/srv/out/file", "../got", []),
        ("local", FULL, "door/file", "box:/srv/got", [SENDS]),
        ("local", FULL, ".env", "box:/srv/got", ["credential-read"]),
        ("local", FULL, "file", "box:/srv/out/id_rsa", ["high-risk"]),
        ("local", FULL, "file", "box:/etc/farhand-test/absent", ["high-risk"]),
        ("remote", "workspace-write", "file", "sub/got", []),
        ("remote", "workspace-write", ".env", "env.old", []),
        ("remote", "workspace-write", "other:/srv/out/file", "got", []),
        ("remote", "workspace-write", "file", "other:/srv/app/got", [OUTSIDE]),
        ("remote", "workspace-write", "sub/file", "door", [OUTSIDE]),
        ("remote", "workspace-write", "box:/srv/out/id_rsa", "got", ["credential-read"]),
        ("remote", "workspace-write", f"{tmp_path}/app/file", "got", [SENDS]),
        ("remote", "workspace-write", "file", f"{tmp_path}/got", [OUTSIDE]),
    ]:
        case = workspace, mode, source, destination
        person = Person(mode=mode, workspace=world[workspace], cwd=world[workspace])
        if not reasons:
            assert (await copy(client, person, source, destination)).data["files"] == 1, case
            assert (person.questions, person.reports[-1]) == ([], (1, 1)), case
            continue
        with pytest.raises(RefusedError, match="declined"):
            await copy(client, person, source, destination)
        [question] = person.questions
        record = audit.recent(1)[0]
        assert all(reason in question + record.stage for reason in reasons), case
        assert (record.tool, record.outcome) == ("remote_copy", "declined")


async def test_what_nobody_can_approve(world, client, server, isolated, tmp_path):
    (tmp_path / "app/state").symlink_to(isolated / "farhand")
    before = (isolated / "farhand/config.toml").read_text()
    for mode, source, destination, message in [
        ("read-only", "box:/srv/out/file", "got", "read-only mode"),
        (FULL, "box:/srv/out/file", f"{isolated}/farhand/config.toml", "own state"),
        (FULL, "box:/srv/out/file", "state/config.toml", "own state"),
        (FULL, "box:/srv/app/sub/.", str(isolated), "own state"),
        (FULL, "sub", "box:.farhand", "own state"),
    ]:
        person = Person(mode=mode, workspace=world["local"], cwd=world["local"], answer="approved")
        with pytest.raises(RefusedError, match=message):
            await copy(client, person, source, destination)
        assert (person.questions, audit.recent(1)[0].outcome) == ([], "refused")
    assert (isolated / "farhand/config.toml").read_text() == before
    with pytest.raises(InputError, match="ambiguous"):
        await copy(client, Person(workspace=world["remote"], cwd=world["remote"]), "/srv/app/file", "got")


async def test_nobody_is_asked_about_a_copy_to_a_read_only_disk(start_server, client, tmp_path):
    start_server(bwrap=["--tmpfs", "/srv/disk", "--remount-ro", "/srv/disk"]).register()
    person = Person(workspace=str(make(tmp_path, {"file": "x"})), cwd=str(tmp_path))
    with pytest.raises(CopyError, match=r"Read-only file system\. Nothing was changed"):
        await copy(client, person, "file", "box:/srv/disk")
    assert person.questions == []


async def test_an_approval_is_for_the_real_path_that_was_shown(world, client, server):
    registry.update("box", always_ask=True)
    person = Person(workspace=world["remote"], cwd=world["remote"], answer="approved")
    await copy(client, person, "file", "sub/got")
    assert person.questions[0].endswith("copy the file box:/srv/app/file to box:/srv/app/sub/got")
    assert (audit.recent(1)[0].stage, audit.recent(1)[0].outcome) == ("person", "done")

    def swap():
        server.local("/srv/app/sub").rename(server.local("/srv/app/aside"))
        server.local("/srv/app/sub").symlink_to("../out")

    person.meanwhile = swap
    with pytest.raises(CopyError, match="has become a link"):
        await copy(client, person, "file", "sub/again")
    assert set(texts(server.local("/srv/out"))) == {"file", "id_rsa"}


async def test_a_dry_run_asks_only_what_a_read_of_both_ends_would(world, client, server, tmp_path):
    before = texts(server.disk), texts(tmp_path)
    for mode, source, destination, reason in [
        ("workspace-write", "file", "box:/srv/out/file", None),
        ("workspace-write", "file", "box:/etc/absent", None),
        ("read-only", "box:/srv/out/file", "../got", None),
        (FULL, "file", "box:/srv/out/id_rsa", "credential-read"),
        (FULL, "box:/srv/out/file", "../out/id_rsa", "credential-read"),
        (FULL, "box:/srv/app/harmless", "got", "credential-read"),
        (FULL, "door", "box:/srv/got", SENDS),
    ]:
        person = Person(mode=mode, workspace=world["local"], cwd=world["local"])
        if reason:
            with pytest.raises(RefusedError, match="declined"):
                await copy(client, person, source, destination, dry_run=True)
            [question] = person.questions
            assert reason in question
            assert "a dry run, which writes nothing: copy" in question
        else:
            result = await copy(client, person, source, destination, dry_run=True)
            assert (result.data["dry_run"], result.data["files"], person.questions) == (True, 1, [])
    assert (texts(server.disk), texts(tmp_path)) == before


async def test_the_model_gets_the_first_changes_and_the_person_sees_the_excludes(world, client, tmp_path):
    make(tmp_path / "app/many", {f"{number}.{kind}": "" for number in range(250) for kind in "ab"})
    person = Person(workspace=world["local"], cwd=world["local"], answer="approved")

    result = await copy(client, person, "many", "box:/srv", exclude=["*.b"], dry_run=True)
    await copy(client, person, "many", "box:/srv", exclude=["*.b", "1*"])

    assert (len(result.data["changes"]), result.data["changes_truncated"]) == (200, True)
    assert result.text.splitlines()[1::200] == ["create  /srv/many/", "and 51 more"]
    assert [each.endswith("to box:/srv/many, but not '*.b' '1*'") for each in person.questions] == [True]
