"""Whatever a person's own login sets up, a command has, and nothing that the login starts is left behind."""

import stat

import pytest

from farhand.host import bootstrap
from farhand.host.capture import capture
from farhand.host.protocol import ABSENT, Command, Exit
from tests.host.far import Far, until
from tests.support.processes import named, program

GUARD = "case $- in *i*) ;; *) return ;; esac\n"
FUNCTIONS = """
_module_raw() { export LOADED="$2 from ${where:-/apps}"; }
module() { "_module_${how:-raw}" "$@"; }
cd() { echo noise; }
ls() { echo noise; }
"""


@pytest.fixture
def log_in(fleet, start_server, driver):
    """A folder on a server whose interactive login runs this text."""

    async def log_in(text, shell="bash", kind=driver, guard=GUARD, **options):
        server = start_server(kind, shell=program(shell), **options)
        server.put("/srv/home/.profile", ". ~/.bashrc\n")
        server.put("/srv/home/.zshrc" if shell == "zsh" else "/srv/home/.bashrc", guard + text)
        server.put("/srv/tools/tool", "#!/bin/sh\necho found\n").chmod(0o755)
        return Far(server, await fleet.host(server.described()), "/srv/work")

    return log_in


@pytest.mark.parametrize(("shell", "sh"), [("bash", "dash"), ("bash", "mksh"), ("zsh", "dash")])
async def test_a_function_of_the_login_works_and_hides_no_program(log_in, shell, sh):
    padding = "".join(f"_pad{n}() {{ echo 'it'\\''s {'x' * 200}'; }}\n" for n in range(1000))
    far = await log_in(padding + FUNCTIONS, shell, swap={"sh": sh})
    far.put("folder/file")
    ran = await far.run('module load gcc && cd folder && ls && sh -c "echo \\$LOADED"; cat', stdin=b"input")
    assert ran == (b"file\ngcc from /apps\ninput", b"", Exit(0))
    assert await far.run("module list; /bin/ls /proc/self/fd") == (b"0\n1\n2\n3\n", b"", Exit(0))
    assert await far.run("declare -F; env | grep -e ^fh_ -e ^LOADED") == (b"", b"", Exit(1))


async def test_a_function_has_the_variables_that_the_login_did_not_export(log_in):
    far = await log_in(f"where=/opt; {FUNCTIONS}")
    assert (await far.run("module load gcc; echo $LOADED")).stdout == b"gcc from /opt\n"


async def test_an_exported_function_reaches_a_script(log_in):
    far = await log_in(f"{FUNCTIONS}export -f module _module_raw ls\n")
    far.put("build", "module load gcc; echo $LOADED; ls")
    assert await far.run("bash build") == (b"gcc from /apps\nbuild\n", b"", Exit(0))
    assert (await far.run("env | grep ^fh_")).stdout == b""


async def test_module_works_where_the_login_shell_is_of_another_family(fleet, start_server, driver):
    server = start_server(driver, shell=program("tcsh"))
    server.put("/srv/home/.login", "setenv MODULESHOME /srv/modules\n")
    server.put("/srv/modules/init/bash", 'module() { echo "loaded $2"; }\n')
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    assert (await far.run("module load gcc")).stdout == b"loaded gcc\n"


async def test_the_umask_and_the_limits_hold_for_commands_and_files(log_in):
    far = await log_in("umask 002; ulimit -S -n 777\n")
    await far.host.write(far / "folder/written", b"", ABSENT)
    assert (await far.run("touch touched; ulimit -n")).stdout == b"777\n"
    modes = [
        stat.S_IMODE((far.disk / name).stat().st_mode) for name in ("folder", "folder/written", "touched")
    ]
    assert modes == [0o775, 0o664, 0o664]


@pytest.mark.parametrize("ending", ["exec zsh", "exec sh -c 'echo not a terminal; exit 1'"])
async def test_what_came_before_an_exec_is_kept(log_in, ending):
    far = await log_in(f"PATH=/srv/tools:$PATH\n{ending}\n")
    assert ((await far.run("tool")).stdout, far.host.login.warning) == (b"found\n", None)


@pytest.mark.parametrize(
    ("ending", "why"), [("exit", "exited"), ("tail -f /dev/null", "took over 3 seconds")]
)
async def test_a_login_that_never_reports_is_named(log_in, monkeypatch, ending, why):
    monkeypatch.setattr(bootstrap, "LOGIN_SCRIPT_SECONDS", 3)
    far = await log_in(f"PATH=/srv/tools:$PATH\n{ending}\n")
    ran = await capture(far.host, Command("tool"), timeout_ms=60_000, max_bytes=999)
    assert all(words in ran.stderr.text for words in ("not found", "~/.bashrc", why))
    assert await until(lambda: not named("tail", far.server.session_processes()))


AGENT = 'eval "$(ssh-agent -a /srv/agent.$$)" >/dev/null; echo $SSH_AGENT_PID >>/srv/agents\n'
TRAP = "trap 'kill $SSH_AGENT_PID' EXIT\n"


@pytest.mark.parametrize(
    ("text", "shell", "guard"),
    [
        (AGENT + TRAP, "bash", GUARD),
        (AGENT + TRAP, "bash", ""),
        (AGENT + TRAP, "zsh", GUARD),
        (AGENT + "echo 'kill $SSH_AGENT_PID' >~/.bash_logout\n", "bash", GUARD),
        ("ssh-agent -D -a /srv/a.$$ >/dev/null & export SSH_AUTH_SOCK=/srv/a.$$\n", "bash", GUARD),
    ],
    ids=["a trap", "unguarded", "zsh", "a logout script", "in the background"],
)
async def test_what_the_login_starts_serves_commands_and_ends_with_the_link(log_in, text, shell, guard):
    far = await log_in(text, shell, guard=guard)
    waiting = "until [ -S $SSH_AUTH_SOCK ]; do sleep 0.02; done"
    assert (await far.run(f"{waiting}; ssh-add -l")).stdout == b"The agent has no identities.\n"
    await far.host.close()
    assert await until(lambda: not far.server.session_processes())
