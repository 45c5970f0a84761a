"""The programs that a usage cannot describe: each has a language of its own, or acts on the shell."""

from collections.abc import Callable

from farhand.gate.proof.scope import Scope
from farhand.gate.rules import awk, builtins, changing, find, launchers, printing, searching, sed
from farhand.gate.shell.expansion import Values

Rule = Callable[[Scope, str, list[str]], Values | None]
"""Given a program's name and arguments, it reports doubts and risks, and may say what is printed."""

_BY_NAMES: dict[str, Rule] = {
    "cd pushd": builtins.change_folder,
    "read": builtins.read_line,
    "export declare typeset local readonly": builtins.declare,
    "test [ [[": builtins.test,
    "command builtin time": builtins.run_in_place,
    "eval trap alias": builtins.evaluate,
    "source .": builtins.source,
    "echo": printing.echo,
    "printf": printing.printf,
    "pwd": printing.pwd,
    "basename dirname realpath readlink": printing.path_part,
    "ls": printing.ls,
    "printenv": printing.printenv,
    "cat less more": printing.cat,
    "sh bash dash ash zsh ksh mksh fish csh tcsh": launchers.shell,
    "at batch": launchers.schedule,
    "env": launchers.env,
    "xargs": launchers.xargs,
    "parallel": launchers.parallel,
    "python perl ruby node php lua": launchers.interpreter,
    "find": find.find,
    "grep egrep fgrep zgrep zegrep zfgrep bzgrep xzgrep zstdgrep": searching.grep,
    "rg": searching.ripgrep,
    "sed gsed": sed.sed,
    "awk gawk mawk nawk": awk.awk,
    "rm rimraf unlink": changing.remove,
    "cp mv ln install rsync scp": changing.copy,
    "chmod chown chgrp chattr chcon setfacl setcap": changing.set_permissions,
    "dd": changing.dd,
    "tar": changing.tar,
}
RULES = {name: rule for names, rule in _BY_NAMES.items() for name in names.split()}
