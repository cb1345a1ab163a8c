"""Gives the names that only the firmware sees a few shared spellings, since each costs heap.

Functions and classes keep theirs, for tracebacks.
"""

import ast
import functools
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path


class Shortener:
    def __init__(self, sources: Iterable[Path]) -> None:
        self._in_use: set[str | None] = {"self"}  # parameters that callers name, or that are free
        self._shared: set[str] = set()  # attributes: more than their own class knows of them
        for source in sources:
            for node in ast.walk(ast.parse(source.read_bytes())):
                self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.keyword(name):
                self._in_use.add(name)
            case ast.FunctionDef(name):
                self._shared.add(name)
            case ast.ClassDef(bases=[_, *_]):
                self._shared |= {attribute.attr for attribute in _attributes(node)}
            case ast.Attribute(owner, name):
                self._in_use.add(name)
                if ast.unparse(owner) != "self":
                    self._shared.add(name)

    def shorten(self, statement: ast.stmt, public: bool) -> None:
        """In place. A program may give the parameters of `public` functions by name."""
        if isinstance(statement, ast.ClassDef):
            spell = _speller()
            for attribute in _attributes(statement):
                if attribute.attr.startswith("_") and attribute.attr not in self._shared:
                    attribute.attr = spell(attribute.attr)
            for member in statement.body:
                self.shorten(member, public)
        elif isinstance(statement, ast.FunctionDef):
            is_private = statement.name.startswith("_") and statement.name != "__init__"
            if is_private or not public:
                self._shorten_parameters(statement)

    def _shorten_parameters(self, function: ast.FunctionDef) -> None:
        if function.decorator_list:  # a kernel, which keeps no names
            return
        spell = _speller()
        renamed = {parameter.arg for parameter in function.args.args} - self._in_use
        for node in ast.walk(function):
            if isinstance(node, ast.arg) and node.arg in renamed:
                node.arg = spell(node.arg)
            elif isinstance(node, ast.Name) and node.id in renamed:
                node.id = spell(node.id)


def _attributes(node: ast.AST) -> list[ast.Attribute]:
    return [part for part in ast.walk(node) if isinstance(part, ast.Attribute)]


def _speller() -> Callable[[str], str]:
    numbers = itertools.count()
    return functools.cache(lambda name: f"_{next(numbers)}")
