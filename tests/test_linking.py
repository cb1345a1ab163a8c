"""Linking and shortening change what a board keeps in memory, and nothing that it does."""

import ast
import inspect

import pytest

import harklet
from harklet.kernels import network
from harklet_host import resources
from harklet_host.toolchain import linking, mpy, native
from harklet_host.toolchain.kernels.machine_code import compile_kernel
from harklet_host.toolchain.shortening import Shortener

PACKAGE = {
    "stream": "from . import sums as s\nfrom .table import Table\n"
    "if sys.implementation.name == 'micropython':\n    from .board import twice\n"
    "else:\n    from .desktop import twice\n"
    "def run(x):\n    return twice(s.more(x)), Table\n",
    "sums": "def more(x):\n    return x + 1\n",
    "board": "def twice(x):\n    return 'board', x << 1\n",
    "desktop": "def twice(x):\n    return 'desktop', x * 2\n",
}


def linked(folder, **changed):
    (folder / "table").mkdir(exist_ok=True)
    for name, text in (PACKAGE | changed).items():
        (folder / f"{name}.py").write_text(text)
    parts = linking.Linker(folder).link("stream")
    return [ast.unparse(statement) for part in parts.values() for statement in part]


def test_an_entry_takes_in_a_boards_modules_but_no_other_entry(tmp_path):
    statements = linked(tmp_path)
    statements.remove("from .table import Table")
    names = {"Table": None}
    exec("\n".join(statements), names)
    assert names["run"](2) == (("board", 6), None)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"sums": PACKAGE["sums"] + "run = 1\n"}, "define run"),
        ({"stream": PACKAGE["stream"].replace("run(x)", "run(x, more)")}, "hide s.more"),
    ],
)
def test_names_that_would_clash_are_refused(tmp_path, changed, message):
    with pytest.raises(NameError, match=message):
        linked(tmp_path, **changed)


def test_the_firmware_imports_only_entries_and_has_each_class_once():
    nodes = [
        node
        for entry in linking.ENTRIES
        for part in linking.link(entry).values()
        for statement in part
        for node in ast.walk(statement)
    ]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level}
    assert imported == set(linking.ENTRIES) - {"__init__"}
    classes = [ast.dump(node) for node in nodes if isinstance(node, ast.ClassDef)]
    assert len(classes) == len(set(classes))


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp", "rv32imc", "xtensawin"])
def test_a_board_gets_the_machine_code_that_bench_and_the_tests_run(arch):
    module = mpy.read(native.compile_entry("network", arch))
    linked = [each.code for each in module.body.walk() if each.kind != mpy.BYTECODE]
    assert linked == [compile_kernel(kernel, arch).code for kernel in (network.score,)]


def test_a_program_may_still_name_what_it_passes():
    def parameters(entry, *path):
        body = linking.link(entry)[resources.firmware() / linking.ENTRIES[entry]]
        for name in path:
            found = next(node for node in body if getattr(node, "name", "") == name)
            body = found.body
        return [parameter.arg for parameter in found.args.args + found.args.kwonlyargs]

    assert (
        parameters("__init__", "listen") == list(inspect.signature(harklet.listen).parameters)[:-1]
    )
    assert parameters("recognizer", "Recognizer", "__init__")[1:] == list(
        inspect.signature(harklet.Recognizer).parameters
    )
    assert parameters("listener", "Listener", "next") == ["self", "timeout_ms"]


CLASSES = """
class Counter:
    def __init__(self, first, step):
        self._own, self._inherited, self._peeked = first, step, 3

    def _total(self, extra):
        return self._own + self._inherited + self._peeked + extra

class Child(Counter):
    def total(self):
        self._added = 10
        return self._total(self._inherited + self._added)

child = Child(1, step=2)
result = child.total(), child._peeked
"""


def test_only_names_that_nothing_else_knows_are_shortened(tmp_path):
    (tmp_path / "classes.py").write_text(CLASSES)
    tree, shortener = ast.parse(CLASSES), Shortener([tmp_path / "classes.py"])
    for statement in tree.body:
        shortener.shorten(statement, public=False)
    text, names = ast.unparse(tree), {}
    exec(text, names)
    assert names["result"] == (18, 3)
    assert not any(name in text for name in ("_own", "first", "extra"))
