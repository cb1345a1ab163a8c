"""Linking and shortening change what a board keeps in memory, and nothing that it does."""

import ast
import inspect

import pytest

import harklet
from harklet_host import resources
from harklet_host.bench import mpy
from harklet_host.toolchain import folding, linking, native
from harklet_host.toolchain.shortening import Shortener

PACKAGE = {
    "stream": "from . import sums as s\nfrom .fast import THUMB\nfrom .table import Table\n"
    "if THUMB:\n    from .fast import twice\nelse:\n    from .plain import twice\n"
    "def run(x):\n    return twice(s.more(x)), Table\n",
    "sums": "def more(x):\n    return x + 1\n",
    "fast": "def twice(x):\n    return 'fast', x << 1\n",
    "plain": "def twice(x):\n    return 'plain', x * 2\n",
}


def linked(folder, arch, **changed):
    (folder / "table").mkdir(exist_ok=True)
    for name, text in (PACKAGE | changed).items():
        (folder / f"{name}.py").write_text(text)
    parts = linking.Linker(folder, arch).link("stream")
    return [ast.unparse(statement) for part in parts.values() for statement in part]


@pytest.mark.parametrize(("arch", "twin"), [("armv6m", "fast"), ("xtensawin", "plain")])
def test_an_entry_takes_in_its_processors_modules_but_no_other_entry(tmp_path, arch, twin):
    statements = linked(tmp_path, arch)
    statements.remove("from .table import Table")
    names = {"Table": None}
    exec("\n".join(statements), names)
    assert names["run"](2) == ((twin, 6), None)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"sums": PACKAGE["sums"] + "run = 1\n"}, "define run"),
        ({"stream": PACKAGE["stream"].replace("run(x)", "run(x, more)")}, "hide s.more"),
    ],
)
def test_names_that_would_clash_are_refused(tmp_path, changed, message):
    with pytest.raises(NameError, match=message):
        linked(tmp_path, "armv6m", **changed)


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp", "xtensawin"])
def test_the_firmware_imports_only_entries_and_has_each_class_once(arch):
    nodes = [
        node
        for entry in linking.ENTRIES
        for part in linking.link(entry, arch).values()
        for statement in part
        for node in ast.walk(statement)
    ]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level}
    assert imported == set(linking.ENTRIES) - {"__init__"}
    classes = [ast.dump(node) for node in nodes if isinstance(node, ast.ClassDef)]
    assert len(classes) == len(set(classes))


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp"])
def test_the_assembler_is_that_which_bench_and_the_twins_run(arch):
    def machine_code(content):
        return [each.code for each in mpy.read(content).body.walk() if each.kind == mpy.ASSEMBLER]

    for entry in ("stream", "network"):
        kernels = [path for path in linking.link(entry, arch) if path.parent.name == "kernels"]
        alone = {
            code
            for path in kernels
            for code in machine_code(native.compile_text(folding.fold(path), arch, path.name))
        }
        linked = machine_code(native.compile_entry(entry, arch))
        assert len(linked) >= 5 and set(linked) <= alone


def test_a_program_may_still_name_what_it_passes():
    def parameters(entry, *path):
        body = linking.link(entry, "armv6m")[resources.firmware() / linking.ENTRIES[entry]]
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
