"""Joins the firmware's many small modules into a few, since each module costs a board's heap."""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

from harklet.kernel_language import Kernel
from harklet_host import resources
from harklet_host.toolchain import deferring, folding, shortening
from harklet_host.toolchain.syntax import Parts, bound_by, statements_of

# A board's modules, and the source of each. One takes in all else that it imports.
ENTRIES = {
    "__init__": "__init__.py",
    "table": "table/__init__.py",
    "loader": "table/loader.py",
    "stream": "stream.py",
    "recognizer": "recognizer.py",
    "self_check": "self_check.py",
    "capture_check": "capture_check.py",
    "network": "scorers/network.py",
    "classic": "scorers/classic.py",
    "listener": "listener.py",
    "listener_async": "listener_async.py",
    "narrowing": "narrowing.py",
    "pausing": "pausing.py",
    "values": "values.py",
    "alike": "alike.py",
    "filling": "lists/filling.py",
    "mqtt": "mqtt.py",
    "wifi": "wifi.py",
    "home_assistant": "home_assistant.py",
    "second_core": "second_core.py",
    "capture_rp2": "capture/pio.py",
    "capture_i2s": "capture/i2s.py",
    "capture_choice": "capture/choice.py",
    "capture_pdm": "capture/pdm.py",
    "capture_pdm_rp2": "capture/pdm_pio.py",
    "capture_pdm_i2s": "capture/pdm_i2s.py",
    "capture_adc": "capture/analogue.py",
    "capture_source": "capture/source.py",
}

MODULES = (*ENTRIES, deferring.ENTRY)

_ON_A_BOARD = SimpleNamespace(implementation=SimpleNamespace(name="micropython"))


def link(keep_names: bool) -> dict[str, Parts]:
    """A board's modules, by name. A kernel is an empty viper function, for `native` to fill."""
    return _link(keep_names)[0]


def link_extended(entry: str, source: Path, keep_names: bool) -> Parts:
    """One of them, with code at its end that may use the firmware's private members."""
    entries, members = _link(keep_names)
    added = ast.parse(source.read_bytes())
    shortening.respell(added, members)
    return entries[entry] | {source: added.body}


@functools.cache
def _link(keep_names: bool) -> tuple[dict[str, Parts], dict[str, str]]:
    entries = {entry: Linker(resources.firmware()).link(entry) for entry in ENTRIES}
    members = {}
    if not keep_names:
        members = shortening.shorten(map(statements_of, entries.values()), [deferring.HELPER])
    entries[deferring.ENTRY] = deferring.split_off(entries)
    for parts in entries.values():
        _unpack_in_place(parts)
    return entries, members


def link_alone(entry: str) -> Parts:
    """A capture, for a board that need have no module but other captures."""
    parts = Linker(resources.firmware()).link(entry)
    deferring.keep_in_place(parts)
    _unpack_in_place(parts)
    return parts


def _unpack_in_place(parts: Parts) -> None:
    """`ast.unparse` would write `a, b = (c, d)`, for which MicroPython allocates a tuple."""
    for node in ast.walk(ast.Module(statements_of(parts), [])):
        match node:
            case ast.Assign([ast.Tuple()], ast.Tuple([_, _, *_] as values)):
                node.value = ast.Name(", ".join(map(ast.unparse, values)))


def kernels_in(parts: Parts) -> list[Kernel]:
    """In the order of their viper functions."""
    return [
        getattr(module, (ast.get_docstring(statement) or "").removeprefix("kernel "))
        for source, statements in parts.items()
        if (module := folding.kernel_module(source))
        for statement in statements
        if isinstance(statement, ast.FunctionDef)
    ]


class Linker:
    def __init__(self, package: Path) -> None:
        self._package = package
        self._entries = {package / source: name for name, source in ENTRIES.items()}
        self._parts: Parts = {}

    def link(self, entry: str) -> Parts:
        self._take_in(self._package / ENTRIES[entry])
        _refuse_clashes(statements_of(self._parts))
        return self._parts

    def _take_in(self, source: Path) -> None:
        if source in self._parts:
            return
        statements = list(self._decided(ast.parse(folding.fold(source)).body))
        kept, modules = [], set()
        flattened = self._flatten_entry_imports(source, statements)
        for statement in statements:
            if (
                not isinstance(statement, ast.ImportFrom)
                or not statement.level
                or statement in flattened
            ):
                kept.append(statement)
            else:
                origin = folding.origin_of(source, statement)
                for alias in statement.names:
                    if (origin / f"{alias.name}.py").is_file():
                        self._take_in(origin / f"{alias.name}.py")
                        modules.add(alias.asname or alias.name)
                    elif folding.kernel_module(folding.source_of(origin)):
                        self._declare_kernel(folding.source_of(origin), alias.name)
                    else:
                        self._take_in(folding.source_of(origin))
        self._parts[source] = [_Unqualifier(modules).visit(statement) for statement in kept]

    def _declare_kernel(self, source: Path, name: str) -> None:
        """Its docstring says which it is, as its name will be shortened."""
        declared = self._parts.setdefault(source, [])
        if name not in [getattr(statement, "name", "") for statement in declared]:
            declared += ast.parse(f"@micropython.viper\ndef {name}(): 'kernel {name}'").body

    def _flatten_entry_imports(self, source: Path, statements: list[ast.stmt]) -> list[ast.AST]:
        """On a board, the entries lie side by side. Returns the imports that name one."""
        found: list[ast.AST] = []
        for node in ast.walk(ast.Module(statements, [])):
            if isinstance(node, ast.ImportFrom) and node.level:
                place = folding.origin_of(source, node)
                origin = folding.source_of(place)
                if origin in self._entries and not (place / f"{node.names[0].name}.py").is_file():
                    node.module, node.level = self._entries[origin], 1
                    found.append(node)
        return found

    def _decided(self, statements: list[ast.stmt]) -> Iterator[ast.stmt]:
        """With the branches for the desktop left out."""
        for statement in statements:
            if isinstance(statement, ast.If):
                holds = eval(ast.unparse(statement.test), {"sys": _ON_A_BOARD})
                yield from self._decided(statement.body if holds else statement.orelse)
            elif not isinstance(statement, ast.Pass | ast.Expr):
                yield statement


class _Unqualifier(ast.NodeTransformer):
    """`module.name` becomes `name`, for the modules that were taken in."""

    def __init__(self, modules: set[str]) -> None:
        self._modules = modules
        self._locals: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._locals = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        self._locals |= _assigned(node)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if not (isinstance(node.value, ast.Name) and node.value.id in self._modules):
            return self.generic_visit(node)
        if node.attr in self._locals:
            raise NameError(f"a local would hide {ast.unparse(node)} once it is linked")
        return ast.Name(node.attr)


def _assigned(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _refuse_clashes(statements: list[ast.stmt]) -> None:
    meanings: dict[str, str] = {}
    for statement in statements:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                bound = {name: ast.unparse(statement)}
            case ast.Import(names) | ast.ImportFrom(_, names):
                module = getattr(statement, "module", "")
                bound = {alias.asname or alias.name: f"{module} {alias.name}" for alias in names}
            case _:
                bound = dict.fromkeys(bound_by(statement), ast.unparse(statement))
        for name, meaning in bound.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise NameError(f"two modules that are linked together define {name}")
