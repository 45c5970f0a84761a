"""Every front door, operation, mode and place: the verdict, the effect on the server, and the record.

The workspace is box:/srv/app. Every question is answered alike, first with yes and then with no.
"""

import io
from typing import NamedTuple

import pytest

from farhand import Client, FarhandError
from farhand.gate import audit
from farhand.harness.page import methods
from farhand.harness.wire import Call, Wire
from tests.support.cli import farhand
from tests.support.mcp import Person, mcp_client, text_of
from tests.support.model import bash, use

PLACES = {
    "workspace": ("box", "/srv/app"),
    "its server": ("box", "/srv/else"),
    "another": ("other", "/srv/app"),
}
MODES = ("read-only", "workspace-write", "danger-full-access")

# For each mode: in the workspace, elsewhere on its server, on another server.
# R runs and is recorded, r runs and is not, A asks, X is refused, w runs but withholds the secret.
MODEL = {
    "proved": "RRR RRR RRR",
    "unproved": "AAA AAA RRR",
    "risky": "AAA AAA AAA",
    "job": "XXX AAA RRR",
    "write": "XXX RAA RRR",
    "edit": "XXX RAA RRR",
    "read": "rrr rrr rrr",
    "read a secret": "rAA rAA rAA",
    "grep a secret": "rww rww rww",
    "copy": "XXX RAA RRR",
}
IN_THE_HARNESS = MODEL | {
    "unproved": "XXA RRA RRR",
    "risky": "XXA RAA RRA",
    "job": "XXX RRA RRR",
    "write": "XXX RXX RRR",
    "edit": "XXX RXX RRR",
}
COMMANDS = {
    "proved": "cat {}",
    "unproved": "echo changed >{}",
    "risky": "rm -rf {}",
    "job": "echo changed >{}",
}
READS = ("proved", "read", "read a secret", "grep a secret")


class Case(NamedTuple):
    operation: str
    place: str
    expected: str
    carrier: str = ""

    @property
    def alias(self):
        return PLACES[self.place][0]

    @property
    def folder(self):
        """Its own, so that no case can pass on another's record or effect."""
        return f"{PLACES[self.place][1]}/{self.operation.replace(' ', '-')}{self.carrier}/here"

    @property
    def name(self):
        return "prod.env" if "secret" in self.operation else "file"

    @property
    def url(self):
        return f"ssh://{self.alias}{self.folder}/{self.name}"

    @property
    def command(self):
        return COMMANDS[self.operation].format(self.name)


def cases_of(table, mode):
    return [
        Case(operation, place, expected)
        for operation, row in table.items()
        for place, expected in zip(PLACES, row.split()[MODES.index(mode)], strict=True)
    ]


def calls_over_mcp(case):
    """The calls of a case. The last is the one under test."""
    on = {"server": case.alias, "cwd": case.folder}
    read = ("remote_read", {"file_path": case.url})
    match case.operation:
        case "job":
            return [("remote_job", {"action": "start", "command": case.command, **on})]
        case "write":
            return [read, ("remote_write", {"file_path": case.url, "content": "changed\n"})]
        case "edit":
            return [
                read,
                ("remote_edit", {"file_path": case.url, "old_string": "content", "new_string": "changed"}),
            ]
        case "read" | "read a secret":
            return [read]
        case "grep a secret":
            return [("remote_grep", {"pattern": "cont", "path": case.url.rpartition("/")[0]})]
        case "copy":
            return [("remote_copy", {"source": f"{case.alias}:/srv/source", "destination": case.url})]
    return [("remote_exec", {"command": case.command, **on})]


def calls_in_the_harness(case):
    if case.carrier == "-bash":
        return [bash(case.command, workdir=f"ssh://{case.alias}{case.folder}")]
    own = {"remote_read": "read", "remote_write": "write", "remote_edit": "edit", "remote_grep": "grep"}
    return [use(own.get(name, name), **arguments) for name, arguments in calls_over_mcp(case)]


async def in_python(client, case):
    match case.operation:
        case "job":
            return await client.jobs.start(case.alias, case.command, case.folder)
        case "write":
            return await client.files.read(case.url) and await client.files.write(case.url, "changed\n")
        case "edit":
            return await client.files.read(case.url) and await client.files.edit(
                case.url, "content", "changed"
            )
        case "read" | "read a secret":
            return await client.files.read(case.url)
        case "grep a secret":
            return await client.search.grep("cont", case.url.rpartition("/")[0])
        case "copy":
            return await client.copy(f"{case.alias}:/srv/source", case.url)
    return await client.run(case.alias, case.command, cwd=case.folder)


class World:
    def __init__(self, start_server):
        self.servers = {"box": start_server().register(), "other": start_server("shell").register("other")}

    def prepare(self, cases):
        for case in cases:
            self.servers[case.alias].put(f"{case.folder}/{case.name}", "content\n")
            self.servers[case.alias].put("/srv/source", "changed\n")
        return cases

    def check(self, door, cases, results, questions, answer, stage=None):
        """`results` holds (text, is an error) for each case. `answer` None means that nobody can be asked."""
        for job in {
            each.name for server in self.servers.values() for each in server.home.glob(".farhand/jobs/*")
        }:
            farhand("job", "log", "--follow", job)
        records = audit.recent(999)
        assert {record.door for record in records} == {door}
        for case, (text, is_error) in zip(cases, results, strict=True):
            runs = case.expected in "Rrw" or (case.expected == "A" and answer is True)
            asked = [each for each in questions if case.folder in each and f"Server: {case.alias}" in each]
            assert (len(asked), is_error) == (case.expected == "A" and answer is not None, not runs), (
                case,
                text,
            )

            file = self.servers[case.alias].local(f"{case.folder}/{case.name}")
            is_changed = not file.exists() or file.read_text() == "changed\n"
            assert is_changed == (runs and case.operation not in READS), case
            if case.operation in READS:
                assert ("content" in text) == (runs and case.expected != "w"), (case, text)

            its_own = [
                each
                for each in records
                if each.server == case.alias and case.folder in f"{each.cwd}{each.command}"
            ]
            done = {"job": "started"}.get(case.operation, "exited" if case.operation in COMMANDS else "done")
            unallowed = (
                "refused" if case.expected == "X" else "nobody-to-ask" if answer is None else "declined"
            )
            expected = [] if case.expected in "rw" else [done if runs else unallowed]
            assert [record.outcome for record in its_own] == expected, case
            assert all(record.was_approved == (case.expected == "A" and runs) for record in its_own), case
            assert all(stage in (None, record.stage) for record in its_own), case


@pytest.fixture
def world(start_server):
    return World(start_server)


@pytest.mark.parametrize(
    ("mode", "answer"), [*((mode, each) for mode in MODES[:2] for each in (True, False)), (MODES[2], None)]
)
def test_the_harness(world, harness, mode, answer):
    cases = cases_of(IN_THE_HARNESS, mode)
    cases += [
        case._replace(carrier="-bash") for case in cases if case.operation in ("proved", "unproved", "risky")
    ]
    calls = [calls_in_the_harness(case) for case in world.prepare(cases)]

    results = iter(
        harness.run(
            farhand("open", "box:/srv/app").stdout.strip(),
            *(call for each in calls for call in each),
            mode=mode,
            answers=["allowed-once" if answer else "rejected"] * 99,
        )
    )

    last_of_each = [[next(results) for _ in each][-1][:2] for each in calls]
    world.check("harness", cases, last_of_each, harness.questions, answer)


@pytest.mark.parametrize("answer", [True, False, None])
async def test_mcp(world, answer):
    cases, person, results = (
        world.prepare(cases_of(MODEL, "workspace-write")),
        Person("accept" if answer else "decline"),
        [],
    )

    async with mcp_client("box:/srv/app", person=None if answer is None else person) as client:
        for case in cases:
            *_, result = [await client.call_tool(*call) for call in calls_over_mcp(case)]
            results.append((text_of(result), result.is_error))

    world.check("mcp", cases, results, person.questions, answer)


async def through_python(client, cases):
    results = []
    async with client:
        for case in cases:
            try:
                results.append((repr(await in_python(client, case)), False))
            except FarhandError as error:
                results.append((str(error), True))
    return results


@pytest.mark.parametrize("answer", [True, False])
@pytest.mark.parametrize("mode", MODES)
async def test_python(world, mode, answer):
    cases, questions = world.prepare(cases_of(MODEL, mode)), []
    client = Client("box:/srv/app", mode, ask=lambda question: questions.append(question) or answer)

    world.check("python", cases, await through_python(client, cases), questions, answer)


def as_a_person(operations):
    return [Case(each, place, "r" if each in READS[1:] else "R") for each in operations for place in PLACES]


async def test_python_without_the_gate(world):
    cases = world.prepare(as_a_person(MODEL))

    results = await through_python(Client("box:/srv/app", "read-only", gated=False), cases)

    world.check("python", cases, results, [], None, stage="direct")


def test_the_command_line(world):
    def run(case):
        if case.operation == "job":
            return farhand("job", "start", case.alias, case.command, "--cwd", case.folder)
        if case.operation == "copy":
            return farhand("cp", f"{case.alias}:/srv/source", case.url)
        return farhand("exec", case.alias, f"cd {case.folder} && {case.command}")

    cases = world.prepare(as_a_person([*COMMANDS, "copy"]))

    world.check("cli", cases, [(run(case).stdout, False) for case in cases], [], None, stage="direct")


async def test_the_page(world, client):
    """It offers none of the operations above. These are all that it does to a server."""
    call, folder = Call(Wire({}, client, io.BytesIO()), 1), "/srv/home/new"
    for alias, server in world.servers.items():
        job = await client.jobs.start(alias, "sleep 300")

        await methods.answer(call, "folders.make", {"alias": alias, "parent": "/srv/home", "name": "new"})
        await methods.answer(call, "jobs.stop", {"job_id": job.id})
        await methods.answer(call, "jobs.forget", {"job_id": job.id})

        assert server.local(folder).is_dir()
        assert list(server.home.glob(".farhand/jobs/*")) == []
        assert [(each.door, each.stage, each.command, each.outcome) for each in audit.recent(3, alias)] == [
            ("page", "direct", f"mkdir {folder}", "exited"),
            ("page", "direct", f"stop job {job.id}: sleep 300", "done"),
            ("page", "direct", f"forget job {job.id}: sleep 300", "done"),
        ]
