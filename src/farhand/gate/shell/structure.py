"""Arranging statements into lists, loops and branches, by tree-sitter-bash's syntax tree."""

from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from farhand.gate.findings import Findings
from farhand.gate.shell.model import Block, Script, Statement
from farhand.limits import PROVED_COMMAND_CHARACTERS

_COMMANDS = {
    "command",
    "test_command",
    "declaration_command",
    "unset_command",
    "variable_assignment",
    "variable_assignments",
}
_REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
_SEQUENCES = {
    "program",
    "compound_statement",
    "do_group",
    "redirected_statement",
    "pipeline",
}
_BRANCHES = {"negated_command", "if_statement", "elif_clause", "else_clause", "case_statement", "case_item"}
_INERT = {"comment", "file_descriptor", "heredoc_start", "heredoc_body", "heredoc_end"}
_WORD_FIELDS = {"value", "variable", "argument"}


class _UnaccountedError(Exception):
    pass


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def arrange(script: Script, findings: Findings) -> Block:
    """The script's structure. If the tree does not account for each statement, that is a doubt."""
    try:
        if len(script.text) > PROVED_COMMAND_CHARACTERS:
            raise _UnaccountedError(f"it is longer than {PROVED_COMMAND_CHARACTERS:,} characters")
        # One byte a character keeps the tree's offsets equal to the scanner's.
        root = Parser(_language()).parse(script.text.encode("ascii", "replace") + b"\n").root_node
        if root.has_error:
            raise _UnaccountedError("it does not parse as a shell command")
        arranger = _Arranger(script, findings)
        children = arranger.visit(root)
        if arranger.unclaimed:
            raise _UnaccountedError("its syntax can be read in two ways")
    except _UnaccountedError as error:
        findings.doubt(str(error))
        return Block("sequence", list(script.statements))
    return Block("sequence", children)


class _Arranger:
    def __init__(self, script: Script, findings: Findings) -> None:
        self.unclaimed = {each.start - script.offset: each for each in script.statements}
        self.findings = findings

    def visit(self, node: Node) -> list[Block | Statement]:
        kind = node.type
        if kind in _COMMANDS:
            return [self._claim(node)]
        if kind in _INERT:
            return []
        if kind in _REDIRECTS:  # usually a part of the command before it
            own = [self._claim(node)] if node.start_byte in self.unclaimed else []
            return [*own, *(self._children(node) if kind == "heredoc_redirect" else ())]
        if kind == "list":
            return [self._list(node)]
        head = [self._claim(node)] if kind in ("for_statement", "case_statement") else []
        if kind in _SEQUENCES:
            piped = kind == "pipeline" and any(each.type not in _COMMANDS for each in node.named_children)
            return [Block("branches", self._children(node))] if piped else self._children(node)
        if kind in _BRANCHES:
            return [*head, Block("branches", self._children(node))]
        if kind in ("for_statement", "while_statement"):
            return [*head, Block("loop", self._children(node))]
        if kind == "subshell":
            return [Block("subshell", self._children(node))]
        raise _UnaccountedError(f"the gate does not follow a {kind.replace('_', ' ')}")

    def _claim(self, node: Node) -> Statement:
        if node.start_byte not in self.unclaimed:
            raise _UnaccountedError("its syntax can be read in two ways")
        return self.unclaimed.pop(node.start_byte)

    def _children(self, node: Node) -> list[Block | Statement]:
        found: list[Block | Statement] = []
        with self.findings.nested():
            for index, child in enumerate(node.children):
                if child.is_named and node.field_name_for_child(index) not in _WORD_FIELDS:
                    found += self.visit(child)
                elif child.type == "&" and found:
                    found = [Block("branches", found)]
        return found

    def _list(self, node: Node) -> Block:
        """A run of `&&`, or of `||`, which the tree nests to the left however long it is."""
        operator, links = node.children[1].type, []
        while node.type == "list" and node.children[1].type == operator:
            links.append(node.children[-1])
            node = node.children[0]
        with self.findings.nested():
            children = [Block("sequence", self.visit(each)) for each in (node, *reversed(links))]
        return Block("and" if operator == "&&" else "or", list(children))
