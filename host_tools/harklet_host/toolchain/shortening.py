"""Gives the names that only the firmware sees a few shared spellings, since each costs heap.

It is graph colouring: two names may share a spelling unless one scope or class has both.
"""

import ast
import itertools
from collections.abc import Iterable, Iterator

from harklet_host.toolchain.syntax import bound_by

# What a program, or the host's code on a board, uses by name; and so the members of these classes
# and their parameters, but for members that start with an underscore.
PUBLIC = {"listen", "Command", "Listener", "Recognizer", "Stream", "Table", "TableError"}
PUBLIC |= {"SelfCheck"}
PUBLIC |= {"PioCapture", "I2sCapture"}
PUBLIC |= {"Broker", "topic", "HomeAssistant"}

_BUILT_IN = {name for kind in (str, bytearray, list, dict, set, int) for name in dir(kind)}
# A module that imports only these meets no object but the firmware's own and the built-in kinds.
_PLAIN_LIBRARIES = {"gc", "heapq", "math", "micropython", "struct", "uctypes"}

_Spellings = dict[str, str]


def shorten(modules: Iterable[list[ast.stmt]], kept: Iterable[str] = ()) -> _Spellings:
    """In place. Each of `modules` is the statements of one that a board imports.

    Returns the new spelling of each member.
    """
    trees = [ast.Module(statements, []) for statements in modules]
    classes = [node for node in _nodes(trees) if isinstance(node, ast.ClassDef)]
    fixed = {*kept, *PUBLIC, *_spelled_out(trees)}
    public = {name for each in classes if each.name in PUBLIC for name in _members(each)}
    outside = {name for name in public | _foreign_members(trees) if not name.startswith("_")}
    members = _colour(_families(classes), fixed | outside | _BUILT_IN)
    imported = {node.name for node in _nodes(trees) if isinstance(node, ast.alias)}

    for tree in trees:
        own = {name for statement in tree.body for name in bound_by(statement)}
        variables = _colour([own], fixed | imported)
        for statement in tree.body:
            is_public = getattr(statement, "name", "") in PUBLIC
            if isinstance(statement, ast.ClassDef):
                for part in statement.bases:
                    _rename(part, variables, members)
                for member in statement.body:
                    _shorten_member(member, variables, members, fixed, is_public)
                statement.name = variables.get(statement.name, statement.name)
            elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                _rename(
                    statement, _with_parameters(statement, variables, fixed, is_public), members
                )
                statement.name = variables.get(statement.name, statement.name)
            else:
                _rename(statement, variables, members)
    return members


def respell(tree: ast.AST, members: _Spellings) -> None:
    """In place, so that other code can use the members of modules that were shortened."""
    _rename(tree, {}, members)


def _shorten_member(
    member: ast.stmt, variables: _Spellings, members: _Spellings, fixed: set[str], is_public: bool
) -> None:
    match member:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            is_public &= name == "__init__" or not name.startswith("_")
            _rename(member, _with_parameters(member, variables, fixed, is_public), members)
            member.name = members.get(name, name)
        case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target):
            spelling = members.get(target.id, target.id)
            _rename(member, variables, members)
            target.id = spelling


def _with_parameters(
    function: ast.stmt, variables: _Spellings, fixed: set[str], is_public: bool
) -> _Spellings:
    """A function keeps its parameters' names, though not those of its other variables."""
    parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    if is_public:
        return {name: short for name, short in variables.items() if name not in parameters}
    used = {variables.get(node.id) for node in ast.walk(function) if isinstance(node, ast.Name)}
    free = (short for short in _short_names() if short not in used)
    return dict(zip(sorted(parameters - fixed - {"self"}), free, strict=False)) | variables


def _rename(tree: ast.AST, variables: _Spellings, members: _Spellings) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name):
                node.id = variables.get(name, name)
            case ast.arg(name):
                node.arg = variables.get(name, name)
            case ast.Attribute(_, name):
                node.attr = members.get(name, name)
            case ast.alias(name, called):
                node.asname = variables.get(called or name, called)
            case ast.Global(names) | ast.Nonlocal(names):
                node.names = [variables.get(name, name) for name in names]
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if node is not tree:
                node.name = variables.get(name, name)


def _nodes(trees: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (node for tree in trees for node in ast.walk(tree))


def _spelled_out(trees: list[ast.Module]) -> Iterator[str]:
    """Names that also stand as a string or as a keyword."""
    for node in _nodes(trees):
        match node:
            case ast.Constant(str(name)) | ast.keyword(str(name)):
                yield name


def _members(definition: ast.ClassDef) -> set[str]:
    names = {name for statement in definition.body for name in bound_by(statement)}
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(ast.Name("self"), name):
                names.add(name)
    return names


def _families(classes: list[ast.ClassDef]) -> list[set[str]]:
    """For each class, its members and its ancestors'."""

    def inherited(definition: ast.ClassDef) -> set[str]:
        bases = [each for each in classes if each.name in map(ast.unparse, definition.bases)]
        return _members(definition).union(*map(inherited, bases))

    return [inherited(each) for each in classes]


def _foreign_members(trees: list[ast.Module]) -> set[str]:
    """Attributes that may be a library's or the hardware's."""
    names: set[str] = set()
    for tree in trees:
        libraries = set()
        for node in ast.walk(tree):
            match node:
                case ast.Import(aliases):
                    libraries |= {alias.name for alias in aliases} - {"sys"}
                case ast.ImportFrom(str(module), _, 0):
                    libraries.add(module)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value)
                if owner.startswith("sys") or (libraries - _PLAIN_LIBRARIES and owner != "self"):
                    names.add(node.attr)
    return names


def _colour(scopes: list[set[str]], fixed: set[str]) -> _Spellings:
    spellings: _Spellings = {}
    for name in sorted(set().union(*scopes) - fixed):
        if not name.startswith("__"):
            taken = {spellings.get(other) for scope in scopes if name in scope for other in scope}
            spellings[name] = next(short for short in _short_names() if short not in taken)
    return spellings


def _short_names() -> Iterator[str]:
    return (f"_{number}" for number in itertools.count())
