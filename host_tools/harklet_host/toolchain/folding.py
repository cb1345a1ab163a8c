"""Takes out of a firmware module what only its readers need, since every name costs heap.

MicroPython writes a `const` in place only within its own module, and keeps a public one as a
global too. Here all are written in place, and imports that then serve nothing, or that served
only annotations, are dropped. Every statement stays on its line, where `bench` prices it.
"""

import ast
import functools
import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from harklet.kernel_language import Struct
from harklet_host import resources

_Edit = tuple[ast.stmt | ast.expr, str]


@functools.cache
def fold(path: Path) -> str:
    """The module's source, as a board's compiler should have it."""
    source = path.read_bytes()
    tree = ast.parse(source)
    values = dict(constants(path))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            values |= _imported_constants(path, node)

    used: set[str] = set()
    imports: list[ast.ImportFrom] = []

    def edits(node: ast.AST) -> Iterator[_Edit]:
        match node:
            case (
                ast.Assign([ast.Name("TYPE_CHECKING" | "__all__")])
                | ast.Assign([ast.Name()], ast.Call(ast.Name("const")))
                | ast.If(ast.Name("TYPE_CHECKING"), _, [])
            ):
                yield node, "pass"
            case ast.Name() | ast.Attribute() if _dotted(node) in values:
                yield node, f"({values[_dotted(node)]!r})"
            case ast.Name(name) if name != "set_up":  # which only the linker reads
                used.add(name)
            case ast.ImportFrom(level=level) if level:
                imports.append(node)
            case _:
                annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
                for child in ast.iter_child_nodes(node):
                    if child not in annotations:
                        yield from edits(child)

    changes = list(edits(tree))
    for node in imports:
        node.names = [n for n in node.names if n.asname == n.name or (n.asname or n.name) in used]
        changes.append((node, ast.unparse(node) if node.names else "pass"))
    return _edited(source, changes)


@functools.cache
def constants(path: Path) -> dict[str, Any]:
    """Every `const` that a module defines; or a kernel module's numbers and offsets."""
    values: dict[str, Any] = {}
    if module := kernel_module(path):
        for name, value in vars(module).items():
            if isinstance(value, int):
                values[name] = value
            elif isinstance(value, type) and issubclass(value, Struct) and value is not Struct:
                values |= {f"{name}.{key}": getattr(value, key) for key in (*value.fields, "SIZE")}
        return values
    imported: dict[str, Any] = {}
    for statement in ast.parse(path.read_bytes()).body if path.is_file() else []:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                values[name] = eval(ast.unparse(value), imported, values)
            case ast.ImportFrom(level=level) if level:
                imported |= _imported_constants(path, statement)
    return values


@functools.cache
def kernel_module(path: Path) -> ModuleType | None:
    """The module, if it is written in `harklet.kernel_language`."""
    if not path.is_file() or b".kernel_language import" not in path.read_bytes():
        return None
    parts = path.relative_to(resources.firmware().parent).with_suffix("").parts
    return importlib.import_module(".".join(parts))


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return getattr(node, "id", "")


def origin_of(path: Path, node: ast.ImportFrom) -> Path:
    """The folder, or the file less its suffix, that a relative import in `path` names."""
    return path.parents[node.level - 1].joinpath(*(node.module or "").split("."))


def source_of(origin: Path) -> Path:
    return origin / "__init__.py" if origin.is_dir() else origin.with_suffix(".py")


def _imported_constants(path: Path, node: ast.ImportFrom) -> dict[str, Any]:
    """By what the importer calls them: "NAME", or "module.NAME"."""
    origin = origin_of(path, node)
    offered = constants(source_of(origin)) if node.module else {}
    values = {}
    for alias in node.names:
        called = alias.asname or alias.name
        for name, value in offered.items():
            first, dot, field = name.partition(".")
            if first == alias.name:
                values[called + dot + field] = value
        for name, value in constants(origin / f"{alias.name}.py").items():
            values[f"{called}.{name}"] = value
    return values


def _edited(source: bytes, changes: list[_Edit]) -> str:
    lines = source.splitlines()
    for node, text in sorted(changes, key=lambda e: (e[0].lineno, e[0].col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        lines[first : last + 1] = [before + text.encode() + after] + [b""] * (last - first)
    return b"\n".join([*lines, b""]).decode()
