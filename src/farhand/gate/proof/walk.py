"""Walking a script in the order the shell would, keeping track of its folder and its variables."""

import re
from dataclasses import replace

from farhand.gate.findings import Unproved
from farhand.gate.proof import variables
from farhand.gate.proof.scope import Scope, State
from farhand.gate.shell.expansion import ANYTHING, Values, expand
from farhand.gate.shell.model import (
    Arithmetic,
    Block,
    Redirect,
    Script,
    Statement,
    Substitution,
    TooComplexError,
    Variable,
    Word,
)
from farhand.gate.shell.scanner import Scanner
from farhand.gate.shell.structure import arrange
from farhand.gate.wildcards import MANY, NUMBER, UNKNOWN, is_known
from farhand.limits import COMMAND_BYTES

_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")
_DECLARERS = ("export", "local", "readonly", "declare", "typeset")
_PIPE = "/dev/fd/63"
_PRINTS_NOTHING = re.compile(r"""|:|true|cat /dev/null|(echo( -n)?|printf)( ''| "")?""")


def run_script(scope: Scope, text: str, *, notes_unproved: bool = False) -> Values:
    """Judge shell text, and say what it may print. `notes_unproved` is for a whole command with no input."""
    if len(text) > COMMAND_BYTES:
        raise TooComplexError(f"it is longer than {COMMAND_BYTES:,} characters")
    scope.findings.spend(len(text) // 100)
    if not is_known(text.replace(NUMBER, "")):
        scope.doubt("it runs shell text that is not known until it runs")
    scope.input |= ANYTHING  # for a command in a block, the block's pipe or redirect takes its place
    script = Scanner(text, scope.findings).script()
    return _Walk(scope, notes_unproved and script.is_flat).script(script)


class _Walk:
    def __init__(self, scope: Scope, notes_unproved: bool = False) -> None:
        self.scope = scope
        self.notes_unproved = notes_unproved
        self.first_state = scope.state
        self.printed: dict[Statement, Values] = {}
        self.redirects_a_block = False

    def script(self, script: Script) -> Values:
        self.redirects_a_block = any(
            redirect.operator[0] == "<"
            for each in script.statements
            if not each.words
            for redirect in each.redirects
        )
        with self.scope.findings.nested():
            self._block(arrange(script, self.scope.findings))
        statements = script.statements
        one_pipeline = statements and all(each.source for each in statements[1:])
        return self.printed.get(statements[-1], ANYTHING) if one_pipeline else ANYTHING

    def _block(self, block: Block | Statement) -> None:
        scope, before = self.scope, self.scope.state
        if isinstance(block, Statement):
            self.printed[block] = self._statement(block)
            if block.detached and not block.piped:
                scope.state = before
            elif block.detached and not (block.words and _reads_a_line(block)):
                scope.state |= before
        elif block.kind == "loop":
            self._loop(block)
        elif block.kind in ("sequence", "subshell"):
            visited = set(scope.visited)
            for child in block.children:
                self._block(child)
            if block.kind == "subshell":
                scope.state, scope.visited = before, visited
        else:  # it may stop after any child; a list has at least run its first
            ends = before if block.kind == "branches" else None
            left: set[str] = set()
            for child in block.children:
                self._block(child)
                if block.kind == "and" and _is_cd(child):  # what follows runs only if it worked
                    left |= scope.visited
                    scope.visited = set(scope.arrived)
                ends = scope.state | (ends or scope.state)
                if block.kind == "or":
                    scope.state = ends | before
                elif block.kind == "branches" and isinstance(child, Block):
                    scope.state = ends
            scope.state, scope.visited = ends or before, scope.visited | left

    def _loop(self, block: Block) -> None:
        """Go round until nothing new turns up. What still changes on a later round could be anything."""
        scope, rounds = self.scope, 0
        while True:
            before = scope.state
            self._block(Block("branches", block.children))
            if scope.state == before:
                return
            rounds += 1
            if rounds > 1:
                scope.state = _widened(before, scope.state)
                if scope.state == before:
                    return

    def _statement(self, statement: Statement) -> Values:
        scope, words = self.scope, statement.words
        inherited = fed = scope.input
        if statement.source:
            fed = self.printed.get(statement.source, ANYTHING)
        elif statement.piped:  # from a block, which may hold any of the statements so far
            scope.findings.spend(len(self.printed))
            fed = ANYTHING.union(*(texts for each, texts in self.printed.items() if not each.detached))
        if self.redirects_a_block:
            fed |= ANYTHING
        for redirect in statement.redirects:
            fed = self._redirect(redirect, statement) or fed
        if words and words[0].source in ("for", "select", "case"):
            self._head(words)
            return ANYTHING
        count = next(
            (index for index, word in enumerate(words) if not _ASSIGNMENT.match(word.source)), len(words)
        )
        scope.input = fed
        readings = self._arguments(words[count:])
        fed = scope.input
        for word in words[:count]:
            for (assignment,) in (values := self._expand([word], split=False)):
                if count < len(words) and not (
                    assignment.startswith("IFS=") and words[count].source == "read"
                ):
                    variables.export(scope, assignment)
                    scope.exported.append(assignment)
            if count == len(words):
                variables.assign_all(scope, [each for (each,) in values])
        printed: Values = frozenset()
        before, after = scope.state, None
        for arguments in readings:
            scope.state, scope.input = before, fed
            printed |= self._run(statement, arguments) if arguments else ANYTHING
            after = scope.state | (after or scope.state)
        scope.state, scope.input = after or before, inherited
        return printed | ANYTHING if any(map(_alters_output, statement.redirects)) else printed

    def _run(self, statement: Statement, arguments: list[str]) -> Values:
        scope, findings = self.scope, self.scope.findings
        is_alone = self.notes_unproved and self._stands_alone(statement)
        doubts, programs, changes = len(findings.doubts), len(findings.programs), findings.changes
        printed = scope.run(scope, arguments)
        if is_alone and (count := len(findings.doubts) - doubts):
            runs_another = len(findings.programs) > programs + 1
            findings.unproved.append(
                Unproved(statement.words, count, runs_another, findings.changes > changes)
            )
        return printed

    def _stands_alone(self, statement: Statement) -> bool:
        is_fed = statement.piped or any(redirect.operator[0] == "<" for redirect in statement.redirects)
        has_moved = self.scope.state != self.first_state or self.scope.visited != self.first_state.folders
        has_variables = any(isinstance(part, Variable) for word in statement.words for part in word.parts)
        return not (is_fed or self.redirects_a_block or has_moved or has_variables)

    def _arguments(self, words: list[Word]) -> list[list[str]]:
        if words and words[0].source == "[[":
            return self._expand(words, split=False)
        declares = words and words[0].source in _DECLARERS
        return self._expand(
            words, split=not (declares and all(_ASSIGNMENT.match(each.source) for each in words[1:]))
        )

    def _head(self, words: list[Word]) -> None:
        items = {item.replace(MANY, "") for reading in self._expand(words[3:]) for item in reading}
        if words[0].source == "case":
            self._expand(words[1:2])
        elif len(words) > 1:
            numbers = len(items) > 3 and all(item.replace(NUMBER, "0").isdigit() for item in items)
            variables.assign(
                self.scope, words[1].source, frozenset({NUMBER} if numbers else items) or ANYTHING
            )

    def _redirect(self, redirect: Redirect, statement: Statement) -> Values | None:
        """Judge it, and say what it gives as input, if it gives any."""
        scope, operator = self.scope, redirect.operator
        is_input = operator[0] == "<" and redirect.descriptor in ("", "0")
        if operator.startswith("<<"):
            texts = frozenset(text for (text,) in self._expand([redirect.target], split=False))
            return texts if is_input else None
        for targets in self._expand([redirect.target]):
            for target in targets or [UNKNOWN]:
                if (operator[-1] == "&" and re.fullmatch(r"[0-9]|-", target)) or target == _PIPE:
                    continue
                if operator[0] == "<":
                    scope.read(target)
                if ">" in operator:
                    scope.write(target)
                if operator in (">", ">|") and _is_silent(statement):
                    scope.discard(target)
        return scope.input | ANYTHING if is_input else None

    def _expand(self, words: list[Word], *, split: bool = True) -> list[list[str]]:
        return expand(words, self._values, self.scope.findings, split=split)

    def _texts(self, word: Word | None) -> Values:
        return frozenset(text for (text,) in self._expand([word or Word("", [])], split=False))

    def _values(self, part: Variable | Substitution | Arithmetic) -> Values:
        if isinstance(part, Substitution):
            printed = _Walk(replace(self.scope.child(), input=ANYTHING)).script(part.script)
            if part.is_file:  # a shell that is given the pipe runs what comes through it
                self.scope.input |= printed
            return frozenset({_PIPE} if part.is_file else (each.rstrip("\n") for each in printed))
        if isinstance(part, Arithmetic):
            for expression in self._texts(part.expression):
                variables.check_arithmetic(self.scope, expression)
            return frozenset({NUMBER})
        return variables.expand(self.scope, part.name, part.operator, self._texts(part.argument))


def _alters_output(redirect: Redirect) -> bool:
    return ">" in redirect.operator and (redirect.descriptor != "2" or redirect.operator == ">&")


def _is_silent(statement: Statement) -> bool:
    text = " ".join(word.source for word in statement.words)
    return bool(_PRINTS_NOTHING.fullmatch(text)) and not statement.follows_a_block


def _is_cd(link: Block | Statement) -> bool:
    only = link.children[0] if isinstance(link, Block) and len(link.children) == 1 else None
    return isinstance(only, Statement) and [word.source for word in only.words[:1]] == ["cd"]


def _reads_a_line(statement: Statement) -> bool:
    """`… | while read name` surely sets `name` for the loop's body."""
    return any(word.source == "read" for word in statement.words[:2])


def _widened(before: State, after: State) -> State:
    def widen(old: Values, new: Values) -> Values:
        return new if new == old else old | ANYTHING

    return State(
        widen(before.folders, after.folders),
        {
            name: widen(before.variables.get(name, ANYTHING), values)
            for name, values in after.variables.items()
        },
    )
