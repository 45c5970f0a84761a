"""The README's transcript, replayed on a server with real sudo."""

import re
import shlex
from pathlib import Path

from farhand import Client
from tests.support.cli import farhand

README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
TRANSCRIPT = README.split("```console\n")[1].split("```")[0]
CONFIG = "client_max_body_size 1m;\n"
TEST = "import unittest\nclass Shop(unittest.TestCase):\n    def test_sum(self): assert 1 + 1 == 2\n"


def as_a_pattern(printed):
    """A change set's id differs each time, and a line of `…` stands for one that is left out."""
    return re.sub(r"[0-9a-f]{12}", "[0-9a-f]{12}", re.escape(printed)).replace("…", ".*")


async def test_the_transcript_is_what_happens(start_machine):
    machine = start_machine()
    machine.register("web", sandbox="on")
    machine.put("/srv/app/test_shop.py", TEST)
    machine.put("/srv/app/.gitignore", "__pycache__\n")
    machine.put("/srv/app/Makefile", "test:\n\tpython3 -m unittest 2>&1 | tail -n 1\n")
    machine.inside("chown", "-R", "op", "/srv/app")
    (machine.etc / "nginx").mkdir(exist_ok=True)
    (machine.etc / "nginx/nginx.conf").write_text(CONFIG)
    said = []

    def ask(question):
        said.extend([question, "Allow? y"])
        return True

    steps = re.findall(r"(?m)^(agent|you)\$ (.*)\n((?:(?!\w+\$ ).*\n)*)", TRANSCRIPT)
    async with Client("web:/srv/app", ask=ask) as client:
        await client.files.read("ssh://root@web/etc/nginx/nginx.conf")
        for who, line, printed in steps:
            said.clear()
            name, *words = shlex.split(line, comments=True)
            if who == "agent":
                said.append(
                    (await client.call_tool(name, dict(word.split("=", 1) for word in words))).text + "\n"
                )
            else:
                said.append(farhand(*words).stdout)
            assert re.fullmatch(as_a_pattern(printed), "\n".join(said)), "\n".join(said)

    assert [who for who, _, _ in steps] == ["agent", "agent", "agent", "you"]
    assert (machine.etc / "nginx/nginx.conf").read_text() == CONFIG
