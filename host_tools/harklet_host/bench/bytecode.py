"""A model of the interpreter's cycles, since the emulated processor runs only the kernels.

The firmware's Python is traced here, and each statement that runs is priced by its syntax.
The prices were timed on MicroPython 1.25, on a whole emulated RP2040.
"""

import ast
import builtins
import functools
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from harklet_host.bench.stages import stage_of
from harklet_host.toolchain import folding

_CROWDING = 1.1  # in a whole program, the cache of names misses more than it does in a loop
_LOCAL = 22  # or a constant
_GLOBAL = 150
_BUILTIN = 1420  # found by a linear search, after the globals
_ENTRY = 450  # of a function in Python, beyond any call
_METHOD = 800  # found in the class, after the instance
_JSON = 27_000  # a short one
_NODES: dict[type[ast.AST], int] = {
    ast.Constant: _LOCAL,
    ast.BinOp: 120,
    ast.AugAssign: 160,
    ast.Compare: 120,
    ast.UnaryOp: 70,
    ast.BoolOp: 60,
    ast.Attribute: 170,
    ast.Subscript: 200,
    ast.Slice: 600,
    ast.Call: 330,
    ast.Tuple: 150,
    ast.List: 1000,
    ast.Dict: 1000,
    ast.If: 70,
    ast.IfExp: 70,
    ast.While: 70,
    ast.For: 250,
}
_Prices = dict[int, tuple[int, int]]  # for a line: its statement's first line, and its price


class Bytecode:
    """`cycles` counts by stage, while `counting`."""

    def __init__(self, package: str) -> None:
        """It prices the modules of that package, which is a machine's copy of the firmware."""
        self.cycles: Counter[str] = Counter()
        self._package = package

    @contextmanager
    def counting(self) -> Iterator[None]:
        earlier = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if not frame.f_globals.get("__name__", "").startswith(self._package + "."):
            return None
        stage, prices = _prices(code.co_filename)
        self.cycles[stage] += _ENTRY + _METHOD * ("self" in code.co_varnames[:1])
        last_line = last_statement = 0

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal last_line, last_statement
            if event == "line":
                statement, price = prices.get(frame.f_lineno, (0, 0))
                if statement != last_statement or frame.f_lineno == last_line:
                    self.cycles[stage] += price
                last_line, last_statement = frame.f_lineno, statement
            return on_line

        return on_line


@functools.cache
def _prices(filename: str) -> tuple[str, _Prices]:
    tree = ast.parse(folding.fold(Path(filename)))
    names = dict.fromkeys(dir(builtins), _BUILTIN) | {"range": 0}  # a `for` compiles it away
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name) | ast.ClassDef(name):
                names[name] = _GLOBAL
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            names[node.asname or node.name] = _GLOBAL
    prices: _Prices = {}
    for node in ast.walk(tree):  # outer statements first, so that inner ones take their lines
        if isinstance(node, ast.stmt):
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            price = round(_CROWDING * _price(node, names))
            prices |= dict.fromkeys(lines, (node.lineno, price))
    return stage_of(Path(filename)), prices


def _price(node: ast.AST, names: dict[str, int]) -> int:
    """Of a statement without those within it, or of an expression."""
    if isinstance(node, ast.Name):
        return names.get(node.id, _LOCAL)
    if isinstance(node, ast.BinOp) and not any(isinstance(n, ast.Name) for n in ast.walk(node)):
        return _LOCAL  # the compiler works it out
    if isinstance(node, ast.Attribute) and node.attr == "loads":
        return _JSON
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt))
    return _NODES.get(type(node), 0) + sum(_price(part, names) for part in parts)
