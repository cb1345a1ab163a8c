"""Cuts JSGF text into statements and parses each alone, so one fault does not hide the next."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import islice

from lark import Lark, Token, Tree, UnexpectedToken

from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.affixes import join_affixes
from harklet_host.compiler.grammar.problems import Place, Problems, Source

_CLOSERS = {"(": ")", "[": "]"}
_STRAYS = {
    "/*": "this comment is never closed; end it with */",
    "/": "a weight is a number between slashes, as in /10/; alternatives are parted by |",
    "{": "this tag is never closed; end it with }",
    "}": "this } closes no tag",
    "<": "a rule's name stands between < and >, as in <room>",
    ">": "a rule's name stands between < and >, as in <room>",
}


@cache
def _lark() -> Lark:
    text = (files("harklet_host.compiler.grammar") / "jsgf.lark").read_text("ascii")
    # Lark drops the terminals that no rule uses, so "separator" uses those that only we read.
    starts = ["statement", "choice", "separator"]
    return Lark(text + "separator: SEMICOLON | STRAY", parser="lalr", lexer="basic", start=starts)


class Statements:
    """Reads the files of one grammar, which share the limit on symbols."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._symbols_left = limits.MAX_SYMBOLS

    def count_symbols(self, count: int, place: Place) -> None:
        self._symbols_left -= count
        if self._symbols_left < 0:
            self._problems.refuse(
                place, f"the grammar passes the limit of {limits.MAX_SYMBOLS:,} words and signs"
            )

    def of_file(self, source: Source) -> Iterator[Tree[Token]]:
        for tokens in _split(self._lex(source, 0, len(source.text))):
            if tree := self._parse(source, tokens, "statement"):
                yield tree

    def of_line(self, source: Source, begin: int, end: int) -> Tree[Token] | None:
        """A line of a phrase list: a respelling, <WAKE>, or what a rule would have after its =."""
        tokens = [token for token in self._lex(source, begin, end) if token.type != "SEMICOLON"]
        start = "statement" if "=" in tokens[1:2] else "choice"
        return self._parse(source, tokens, start) if tokens else None

    def _lex(self, source: Source, begin: int, end: int) -> list[Token]:
        tokens = []
        for token in islice(_lark().lex(source.text[begin:end]), self._symbols_left + 1):
            token.start_pos = begin + (token.start_pos or 0)
            if token.type == "TAG" and token.count("{") > token.count("\\}") + 1:
                token = token.update("STRAY", "{")  # it ran on to the next tag's end
            if token.type == "STRAY":
                quote = 'this quote is never closed; end it with " on the same line'
                self._problems.error(place_of(source, token), _STRAYS.get(token[:2], quote))
            tokens.append(token)
        if tokens:
            self.count_symbols(len(tokens), place_of(source, tokens[-1]))
        return join_affixes(tokens)

    def _parse(self, source: Source, tokens: list[Token], start: str) -> Tree[Token] | None:
        if any(token.type == "STRAY" for token in tokens):
            return None
        if fault := _unbalanced(tokens):
            self._problems.error(place_of(source, fault[0]), fault[1])
            return None
        parser = _lark().parse_interactive(start=start)
        fed = 0
        try:
            for token in tokens:
                parser.feed_token(token)
                fed += 1
            tree: Tree[Token] = parser.feed_token(tokens[-1].update("$END"))
        except UnexpectedToken:
            token = tokens[min(fed, len(tokens) - 1)]
            self._problems.error(place_of(source, token), _explain(tokens, fed, start))
            return None
        return tree


def place_of(source: Source, token: Token) -> Place:
    return Place(source, token.start_pos or 0)


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    """A statement ends at a semicolon, or where the next one plainly begins."""
    statement: list[Token] = []
    for at, token in enumerate(tokens):
        ahead = [following.type for following in tokens[at + 1 : at + 3]]
        keyword = token.upper() if token.type == "WORD" else ""
        on_new_line = token.line != tokens[at - 1].end_line
        in_heading = not statement or (statement[0].type in ("GRAMMAR", "IMPORT") and on_new_line)
        if ahead[:1] == ["EQUALS"]:
            is_named = [earlier.type for earlier in statement[:2]] in (["PUBLIC"], ["PRIVATE"])
            begins = not is_named and (token.type == "RULE" or on_new_line)
        elif keyword in ("PUBLIC", "PRIVATE"):
            begins = in_heading or ahead == ["RULE", "EQUALS"]
        else:
            begins = keyword in ("GRAMMAR", "IMPORT") and in_heading
        if statement and (begins or token.type == "SEMICOLON"):
            yield statement
            statement = []
        if begins and keyword and ahead[:1] != ["EQUALS"]:
            statement.append(token.update(keyword))
        elif token.type != "SEMICOLON":
            statement.append(token)
    if statement:
        yield statement


def _unbalanced(tokens: list[Token]) -> tuple[Token, str] | None:
    opened: list[Token] = []
    for token in tokens:
        if token.value in _CLOSERS:
            opened.append(token)
        elif token.value in _CLOSERS.values():
            if not opened:
                return token, f"this {token} closes nothing"
            if token.value != (closer := _CLOSERS[opened.pop().value]):
                return token, f"expected {closer} here, to close the bracket before it"
    if opened:
        return opened[-1], f"this {opened[-1]} is never closed; add {_CLOSERS[opened[-1].value]}"
    return None


def _explain(tokens: list[Token], at: int, start: str) -> str:
    """Why `tokens[at]`, or the end, cannot follow what is before it."""
    first, before = tokens[0].type, str(tokens[at - 1]) if at else ""
    kind, found = (tokens[at].type, str(tokens[at])) if at < len(tokens) else ("", "")
    if first == "IMPORT":
        return "an import is written import <file.rule>; or import <file.*>;"
    if first == "GRAMMAR":
        return "a grammar's name is one word, as in grammar lamp;"
    if start == "statement" and "=" not in tokens[:at]:
        if first in ("PUBLIC", "PRIVATE") and at == 1 and re.fullmatch(r"\w+", found):
            return f"a rule's name stands between < and >: write <{found}>"
        if at and tokens[at - 1].type == "RULE":
            return f"expected = after {before}"
        return "expected a rule, as in public <name> = words; is there a stray ; before this?"
    if start == "statement" and first in ("WORD", "QUOTED") and found and found != "=":
        return f'write <{tokens[0]}> = ... for a rule, or {tokens[0]} = "..." for how a word sounds'
    if kind == "EQUALS":
        return 'this = is out of place; end the rule before it with ; or write "equals"'
    if kind == "WEIGHT":
        return "a weight stands at the start of an alternative, as in /10/ on | /1/ off"
    if kind in ("TAG", "STAR", "PLUS"):
        return f"{found[:40]} must follow the word or group that it applies to"
    if "|" in (before, found):
        return "an alternative is empty; remove the |, or put an optional part in [ ]"
    return f"expected a word or a rule after {before}; <NULL> stands for nothing"
