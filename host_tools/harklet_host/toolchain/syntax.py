"""What the steps of linking share."""

import ast
from pathlib import Path

Parts = dict[Path, list[ast.stmt]]  # a board's module: its statements, by their source


def statements_of(parts: Parts) -> list[ast.stmt]:
    return [statement for part in parts.values() for statement in part]


def bound_by(statement: ast.AST) -> set[str]:
    """The names that it binds in its own scope."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, called):
            return {called or name}
    return {name for child in ast.iter_child_nodes(statement) for name in bound_by(child)}
