"""Linking and shortening change what a board keeps in memory, and nothing that it does."""

import ast
import inspect
from collections import Counter
from pathlib import Path

import pytest

import harklet
from harklet.kernels import network
from harklet_host import resources
from harklet_host.toolchain import deferring, linking, mpy, native, shortening
from harklet_host.toolchain.kernels.machine_code import compile_kernel
from harklet_host.toolchain.syntax import statements_of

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


def test_the_firmware_imports_only_a_boards_modules_and_has_each_class_once():
    modules = linking.link(True)
    nodes = [
        node
        for parts in modules.values()
        for statement in statements_of(parts)
        for node in ast.walk(statement)
    ]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level}
    for_the_host = {"self_check", "capture_check"}
    for_programs = {"__init__", "home_assistant"}
    others = set(modules) - {deferring.ENTRY, *for_the_host, *for_programs}
    assert imported - {None, *for_programs} == others
    classes = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    assert Counter(classes) - Counter(set(classes)) == {"Scorer": 1}  # of which there are two kinds


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp", "rv32imc", "xtensawin"])
def test_a_board_gets_the_machine_code_that_bench_and_the_tests_run(arch):
    module = mpy.read(native.compile_entry("network", arch))
    linked = [each.code for each in module.body.walk() if each.kind != mpy.BYTECODE]
    assert linked == [compile_kernel(kernel, arch).code for kernel in (network.score,)]


def test_a_program_may_still_name_what_it_passes():
    def parameters(entry, *path):
        body = linking.link(False)[entry][resources.firmware() / linking.ENTRIES[entry]]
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


PROGRAM = """
from heapq import heappush

def doubled(number):
    return 2 * number

class Counter:
    start = 100

    def __init__(self, first, step):
        self._own, self.inherited, self.items = first, step, []

    def total(self, extra):
        def inner(more):
            return more + extra
        heappush(self.items, self._own)
        return self.start + self._own + self.inherited + len(self.items) + inner(doubled(extra))

class Listener(Counter):
    def next(self, timeout_ms):
        self._added = timeout_ms
        return self.total(self.inherited + self._added)

def listen(path):
    return Listener(path, step=2)
"""


def test_only_names_that_nothing_else_knows_are_shortened():
    def result(text):
        names = {}
        exec(text, names)
        return names["listen"](path=1).next(timeout_ms=10)

    tree = ast.parse(PROGRAM)
    shortening.shorten([tree.body])
    text = ast.unparse(tree)
    assert result(text) == result(PROGRAM) == 140
    for name in ("_own", "_added", "first", "extra", "doubled", "Counter", "start"):
        assert name not in text


def test_a_set_up_method_moves_with_what_it_needs_and_may_not_call_super():
    def split(body):
        source = f"LIMIT = 3\nclass Stage:\n    @set_up\n    def __init__(self, size): {body}"
        parts = {Path("stage.py"): ast.parse(source).body}
        (moved,) = statements_of(deferring.split_off({"stream": parts}))
        return ast.unparse(moved), ast.unparse(statements_of(parts)[-1])

    moved, left = split("self.size = min(size, LIMIT)")
    assert moved.startswith("def _0(self, size):\n    from .stream import LIMIT\n")
    assert left == "class Stage:\n    __init__ = _deferred('_0')"
    with pytest.raises(NameError, match="super"):
        split("super().__init__()")
