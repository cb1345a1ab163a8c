"""Moves the methods marked `@set_up` to a module that a board drops once they have run."""

import ast
from pathlib import Path

from harklet_host.toolchain.syntax import Parts, bound_by, statements_of

ENTRY = "setup"
HELPER = "_deferred"  # in the package's `__init__`


def split_off(entries: dict[str, Parts]) -> Parts:
    """Returns that module. Each method's place is taken by one that imports and calls it."""
    moved: Parts = {}
    for entry, parts in entries.items():
        own_names = {name for statement in statements_of(parts) for name in bound_by(statement)}
        for source, statements in parts.items():
            bodies = [each.body for each in statements if isinstance(each, ast.ClassDef)]
            marked = [
                (body, n) for body in bodies for n, each in enumerate(body) if _is_marked(each)
            ]
            for body, n in marked:
                body[n] = _move(body[n], entry, own_names, source, moved)
            if marked:
                statements.insert(0, ast.parse(f"from . import {HELPER}").body[0])
    return moved


def keep_in_place(parts: Parts) -> None:
    for node in ast.walk(ast.Module(statements_of(parts), [])):
        if isinstance(node, ast.FunctionDef) and _is_marked(node):
            node.decorator_list = []


def _is_marked(statement: ast.stmt) -> bool:
    return [*map(ast.unparse, getattr(statement, "decorator_list", []))] == ["set_up"]


def _move(
    method: ast.stmt, entry: str, own_names: set[str], source: Path, moved: Parts
) -> ast.stmt:
    assert isinstance(method, ast.FunctionDef)
    used = {node.id for node in ast.walk(method) if isinstance(node, ast.Name)}
    if "super" in used:
        raise NameError(f"{source.name}: a method that is marked set_up cannot call super()")
    used -= {name for statement in method.body for name in bound_by(statement)}
    used -= {node.arg for node in ast.walk(method) if isinstance(node, ast.arg)}
    if needed := sorted(used & own_names):
        method.body.insert(0, ast.parse(f"from .{entry} import {', '.join(needed)}").body[0])
    name = f"_{len(statements_of(moved))}"
    stand_in = ast.parse(f"{method.name} = {HELPER}({name!r})").body[0]
    method.name, method.decorator_list = name, []
    moved.setdefault(source, []).append(method)
    return stand_in
