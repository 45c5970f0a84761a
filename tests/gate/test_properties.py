"""What holds of any command. They are text: none is ever run."""

import re
import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from farhand.gate.assessment import assess
from farhand.gate.programs.catalogue import catalogue

_SYNTAX = [*" \t\n;|&<>(){}[]`'\"$\\*?~#=!,-/", "$(", "${", "$((", "<<", "EOF", "if ", "for ", "do ", "done"]
_WORDS = ["ls ", "echo ", "find ", "-exec ", "xargs ", "sed ", "awk ", "sh -c ", "cd ", "case ", "in ", "x"]
_AROUND = [
    "ls; {}",
    "ls\n{}",
    "ls | {}",
    "{} || ls",
    "( {} )",
    "echo $( {} )",
    'echo "$( {} )"',
    "cat <( {} )",
    "echo ${{x:-$( {} )}}",
    "for x in a b; do {}; done",
    "if ls; then ls; else {}; fi",
    "case x in y) {};; esac",
]
_QUOTED_IN = ["sh -c {}", "env bash -c {}", "timeout 5 sh -c {}", "find . -exec sh -c {} ';'", "watch {}"]
nestings = st.lists(st.sampled_from(_AROUND + _QUOTED_IN), max_size=4)


def nested(command, templates):
    for template in templates:
        command = template.format(shlex.quote(command) if template in _QUOTED_IN else command)
    return command


@settings(max_examples=500)
@given(st.one_of(st.text(), st.lists(st.sampled_from(_SYNTAX + _WORDS), max_size=30).map("".join)))
def test_any_text_gets_an_answer(command):
    found = assess(command, allowlist=["ls"])

    assert found.reason
    assert not (found.risk and found.read_only)


@given(st.sampled_from(["touch x", "ls > x", "sed -i s/a/b/ x", "./ls"]), nestings)
def test_a_change_is_never_proved_read_only_however_deep(command, templates):
    assert not assess(nested(command, templates)).read_only


@given(nestings)
def test_a_high_risk_is_found_however_deep(templates):
    assert assess(nested("reboot", templates)).risk == "shutdown"


@given(st.sampled_from(["git reset --hard", "echo 'DROP TABLE t' | psql", "crontab -r"]), nestings)
def test_a_loss_is_found_however_deep(command, templates):
    assert assess(nested(command, templates)).risk == "data-loss"


@given(st.lists(st.sampled_from([*" \n;'\"#", "--", "/*", "*/", "drop table t"])).map("".join))
def test_an_sql_string_neither_is_a_statement_nor_hides_one(text):
    insert = "insert into t values ('" + text.replace("'", "''") + "');"

    assert assess("psql", stdin=insert).risk is None
    assert assess("psql", stdin=insert + "drop table t").risk == "data-loss"


@given(st.lists(st.sampled_from([*_SYNTAX, "reboot", "rm -rf /"])).map("".join))
def test_quoted_text_is_only_text(text):
    assert assess(f"echo {shlex.quote(text)}").read_only


def test_every_usage_in_the_data_files_parses():
    known = catalogue()
    usages = [
        usage
        for section, names in known.notations.items()
        for name in names
        for usage in known.usages(section, name)
    ]

    assert len(usages) == sum(len(each) for names in known.notations.values() for each in names.values())


def test_every_regular_expression_of_a_risk_is_whole():
    parts = {
        part.lstrip("!") for risks in catalogue().risks.values() for risk in risks for part in risk.pattern
    }

    assert all(part.endswith("/") and re.compile(part[1:-1]) for part in parts if part.startswith("/"))
