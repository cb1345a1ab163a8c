"""Keeps a table's last pages and first labels for its lists, as `list_format` describes."""

import struct
from collections.abc import Mapping, Sequence

from harklet.lists.list_format import MAX_PAGES
from harklet.table import graph_format
from harklet_host.errors import HarkletError

MAX_LISTS = 7
_PAGES = graph_format.MAX_CELLS >> graph_format.PAGE_SHIFT
_DEAD_END = struct.pack("<HH", graph_format.JUNCTION, 0)


def count_cells(pages: Sequence[bytes | bytearray]) -> int:
    return (len(pages) - 1 << graph_format.PAGE_SHIFT) + len(pages[-1]) // graph_format.Cell.SIZE


def with_empty_lists(
    pages: list[bytes], names: Sequence[str], calls: Mapping[int, str]
) -> tuple[list[bytes], dict[str, tuple[int, int, int]]]:
    """The pages, and the grammar's "lists". `calls` has the cell of each RULE that calls one."""
    if len(names) > MAX_LISTS:
        raise HarkletError(f"a grammar has at most {MAX_LISTS} lists; let some places share one")
    each = min((_PAGES - len(pages)) // len(names), MAX_PAGES)
    if each < 2:
        raise HarkletError("the graph leaves too little room for its lists; use fewer words")
    lists = {name: (n, len(pages) + n * each, each) for n, name in enumerate(names)}
    changed = [bytearray(page) for page in pages]
    for cell, name in calls.items():
        page, at = divmod(cell, 1 << graph_format.PAGE_SHIFT)
        callee = lists[name][1] << graph_format.PAGE_SHIFT
        struct.pack_into(
            "<H", changed[page], at * graph_format.Cell.SIZE + graph_format.Cell.value, callee
        )
    return [*map(bytes, changed), *[_DEAD_END] * (each * len(names))], lists
