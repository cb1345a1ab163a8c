"""Folding the firmware for a board changes what it keeps in memory, and nothing that it does."""

import ast
import re

import pytest

from harklet.kernels.search import Record
from harklet_host import resources
from harklet_host.toolchain import folding

SOURCES = [
    path
    for path in sorted(resources.firmware().rglob("*.py"))
    if path.stem not in ("desktop", "kernel_language")
]

USER = """\
from . import sizes as s, other
from .portable import const
from .sizes import (
    WIDE,
    Shape,
    area as area,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN = const(2 + 1)


def f(shape: Shape) -> "Any":
    return "é", OWN * WIDE, -s.DEEP**2, other.WIDE, f"{s.WIDE}"
"""


def test_constants_are_written_in_place_and_idle_imports_go(tmp_path):
    (tmp_path / "sizes.py").write_text("WIDE = const(4)\nDEEP = const(1 - WIDE)\n")
    (tmp_path / "other.py").write_text("WIDE = 5\n")
    (tmp_path / "user.py").write_text(USER, encoding="utf-8")
    folded = folding.fold(tmp_path / "user.py")
    statements = [ast.unparse(statement) for statement in ast.parse(folded).body]
    assert [text for text in statements if text != "pass"][:-1] == [
        "from . import other",
        "from .sizes import area as area",
    ]
    assert statements[-1].endswith("return ('é', 3 * 4, -(-3) ** 2, other.WIDE, f'{4}')")


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_every_function_stays_on_its_line(source):
    def lines(text):
        return [(n, line) for n, line in enumerate(text.splitlines()) if re.match(" *def ", line)]

    folded, whole = lines(folding.fold(source)), lines(source.read_text(encoding="utf-8"))
    assert [n for n, _ in folded] == [n for n, _ in whole]


def test_a_kernel_modules_numbers_and_offsets_are_constants_too():
    folded = folding.fold(resources.firmware() / "search/viterbi.py")
    assert "SearchState" not in folded and "import search_step" in folded
    assert f"number * ({Record.SIZE})" in folded
