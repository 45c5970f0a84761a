"""What every way of installing must end in."""

import subprocess

from tests.support.model import bash, use


def do_the_main_job(harness, server, *farhand):
    """Open a folder with that `farhand`. In it the model reads, edits, runs, and uses one of our tools."""
    server.put("/srv/app/main.py", "print('old')\n")
    mirror = subprocess.check_output([*farhand, "open", "box:/srv/app"], text=True).strip()

    _, _, ran, ours = harness.run(
        mirror,
        use("read", file_path="main.py"),
        use("edit", file_path="main.py", old_string="old", new_string="new"),
        bash("pwd; cat main.py"),
        use("remote_exec", command="cat main.py"),
    )

    assert ran.text == "/srv/app\nprint('new')\n"
    assert "print('new')" in ours.text
    assert server.local("/srv/app/main.py").read_text() == "print('new')\n"
