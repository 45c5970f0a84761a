"""Splitting shell text into statements, by the shell's own rules for words and operators.

tree-sitter-bash misreads some words and redirects without reporting an error, and gives no usable tree for
text that it cannot parse. So every character is read here, and `structure` checks that the two agree.
"""

import re
from dataclasses import dataclass, field

from farhand.gate.shell.model import QUOTES, Redirect, Script, Statement, Word
from farhand.gate.shell.words import WordReader

_BLANK = re.compile(r"(?>[ \t]|\\\n)*+(?:#[^\n]*)?")
_REDIRECT = re.compile(r"([0-9]*+)(<<<|<<-|<<|<>|<&|>&|>>|>\||[<>](?!\())|()(&>>?)")
_OPERATOR = re.compile(r"&&|\|\||\|&|;;&?|;&|[;&|()\n]")
_IN_A_TEST = re.compile(r"&&|\|\||[<>](?!\()|[()|\n]")
_NO_PARAMETERS = re.compile(r"\([ \t]*\)")
_OPENERS = {"if", "then", "elif", "else", "while", "until", "do", "{", "!"}
_CLOSERS = {"fi", "done", "}", "esac"}


@dataclass
class _Progress:
    """How far the reading of one script has come."""

    statements: list[Statement] = field(default_factory=list)
    current: Statement | None = None
    piped: bool = False
    source: Statement | None = None
    documents: list[tuple[Redirect, Word]] = field(default_factory=list)
    """Here-documents whose bodies begin on the next line, each with its delimiter."""
    parentheses: int = 0
    in_pattern: bool = False
    block_ended: bool = False
    is_flat: bool = True

    def statement(self, start: int) -> Statement:
        if self.current is None:
            self.current = Statement(start, piped=self.piped, source=self.source, detached=self.piped)
            self.current.follows_a_block = self.block_ended
            self.statements.append(self.current)
            self.piped, self.source = False, None
        return self.current


class Scanner(WordReader):
    def script(self, *, nested: bool = False) -> Script:
        text, start, progress = self.text, self.at, _Progress()
        closed = False
        with self.findings.nested():
            while not closed and self._skip_blanks():
                self.findings.spend()
                if redirect := _REDIRECT.match(text, self.at):
                    self._redirect(redirect, progress)
                elif operator := _OPERATOR.match(text, self.at):
                    self.at = operator.end()
                    closed = (
                        nested and operator[0] == ")" and not (progress.parentheses or progress.in_pattern)
                    )
                    self._operator(operator[0], progress)
                else:
                    self._word(progress)
        if progress.documents or closed != nested:
            self.findings.doubt("a substitution or a here-document is never closed")
        return Script(text[start : self.at - closed], start, progress.statements, progress.is_flat)

    def _skip_blanks(self) -> bool:
        """Whether any text is left."""
        blank = _BLANK.match(self.text, self.at)
        assert blank
        self.at = blank.end()
        return self.at < len(self.text)

    def _operator(self, operator: str, progress: _Progress) -> None:
        ended, progress.current = progress.current, None
        progress.block_ended = operator == ")" and not progress.in_pattern
        if operator == "\n":
            for redirect, delimiter in progress.documents:
                redirect.target = self._body(delimiter, strip_tabs=redirect.operator == "<<-")
            progress.documents.clear()
        elif progress.in_pattern:
            progress.in_pattern = operator != ")"
        elif operator in (";;", ";&", ";;&"):
            progress.in_pattern = True
        elif operator == "(":
            if ended and (empty := _NO_PARAMETERS.match(self.text, self.at - 1)):
                self.findings.doubt("it defines a function")
                progress.statements.remove(ended)
                self.at = empty.end()
                return
            if ended or self.text.startswith("(", self.at):
                self.findings.doubt("it uses parentheses that bash and sh read differently")
            progress.parentheses += 1
            progress.is_flat = False
        elif operator == ")":
            progress.parentheses = max(progress.parentheses - 1, 0)
        elif operator in ("|", "|&", "&"):
            progress.is_flat &= operator != "&"
            progress.piped, progress.source = operator != "&", ended if operator == "|" else None
            if ended:
                ended.detached = True

    def _word(self, progress: _Progress) -> None:
        start = self.at
        word = self.word()
        keyword = word.source if progress.current is None else ""
        progress.is_flat &= keyword not in _CLOSERS
        if progress.in_pattern and keyword != "esac":
            if not all(isinstance(part, str) for part in word.parts):
                self.findings.doubt("a `case` pattern is computed")
                progress.statements.append(Statement(start, [Word(":", [":"]), word]))
        elif keyword in _CLOSERS:
            progress.in_pattern, progress.block_ended = False, True
        elif keyword == "function":
            self.findings.doubt("it defines a function")
            self._skip_blanks()
            self.word()
        elif keyword not in _OPENERS:
            statement = progress.statement(start)
            if statement.redirects and statement.redirects[-1].operator[0] == "&":
                self.findings.doubt("sh would run the words after `&>` as a command")
            statement.words.append(word)
            head, count = statement.words[0].source, len(statement.words)
            if keyword == "[[":
                self._test(statement)
            elif count == 3 and (head, word.source) in (("case", "in"), ("for", "do")):
                progress.current, progress.in_pattern = None, head == "case"
            elif word.source == "{" and head in ("time", "coproc"):
                progress.current = None

    def _test(self, statement: Statement) -> None:
        """The rest of `[[ … ]]`, where operators are words to bash, and still operators to sh."""
        while statement.words[-1].source != "]]" and self._skip_blanks():
            self.findings.spend()
            if operator := _IN_A_TEST.match(self.text, self.at):
                self.at = operator.end()
                word = Word(operator[0], [operator[0]])
            elif not (word := self.word()).source:
                break
            runs = statement.words[-1].source == "||" and not word.source.startswith("-")
            if runs or word.source in ("<", ">", "|", "\n"):
                self.findings.doubt("sh would read a part of its `[[ … ]]` as a command or a redirect")
            statement.words.append(word)

    def _redirect(self, match: re.Match[str], progress: _Progress) -> None:
        if self.text[self.at - 1 : self.at] == "}" and progress.current:
            self.findings.doubt("a redirect assigns to a variable")
        if len(match[1] or "") > 1:
            self.findings.doubt("sh would read a descriptor of two digits as an argument")
        statement = progress.statement(self.at)
        self.at = match.end()
        self._skip_blanks()
        redirect = Redirect(match[2] or match[4], self.word(), match[1] or "")
        statement.redirects.append(redirect)
        if redirect.operator in ("<<", "<<-"):
            progress.documents.append((redirect, redirect.target))

    def _body(self, delimiter: Word, *, strip_tabs: bool) -> Word:
        name = re.sub(r"""['"\\]""", "", delimiter.source)
        if not re.fullmatch(r"""\\?[\w.-]+|'[\w. -]+'|"[\w. -]+\"""", delimiter.source):
            self.findings.doubt("a here-document has an unusual delimiter")
        indent = "\t*" if strip_tabs else ""
        end = re.compile(f"^{indent}{re.escape(name)}$", re.MULTILINE).search(self.text, self.at)
        if not end:
            self.findings.doubt("a here-document is never closed")
        body = self.text[self.at : end.start() if end else None]
        self.at = end.end() if end else len(self.text)
        self.at += self.text.startswith("\n", self.at)
        if re.search(f"^{indent}{re.escape(name)}.*\\)", body, re.MULTILINE):
            self.findings.doubt("bash may end a here-document early")
        if name != delimiter.source:
            return Word(body, [QUOTES, body])
        if "\\\n" in body:
            self.findings.doubt("a line is continued in a here-document")
        return self.document(body)
