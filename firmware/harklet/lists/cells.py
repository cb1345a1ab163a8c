"""Writes nodes into a list's pages. Each comes after those that it leads to."""

import gc
import sys
from struct import pack, pack_into

from ..portable import allocate, const
from ..table.graph_format import ARCS_SHIFT, HOPS, JUNCTION, MAX_HOP_VALUE, PAGE_SHIFT, Cell
from .list_format import LIST_CELLS

_REMEMBERED = const(256)  # hops, so that a name's pronunciations share their ends


def allocate_low(size: int) -> bytearray:
    """For a buffer that is kept. Among garbage, it would cut a board's free heap in pieces."""
    if sys.implementation.name == "micropython":
        gc.collect()
    return allocate(size)


class Cells:
    """A link is (cost, node)."""

    def __init__(self, first_page: int, pages: int) -> None:
        self._first_page, self._most_pages = first_page, pages
        self._page_bytes = Cell.SIZE * min(LIST_CELLS // pages, 1 << PAGE_SHIFT)
        self._pages = [allocate_low(self._page_bytes)]
        self._used = 0  # bytes of the last page
        self._hops = [0] * _REMEMBERED

    def node(self, kind: int, value: int, links: "list[tuple[int, int]]") -> "tuple[int, int]":
        """A link to a node with those links. The cost that they all have is pushed to it."""
        least, target = min(links) if links else (0, 0)
        if len(links) == 1 and kind == JUNCTION:
            return links[0]
        if len(links) == 1 and value <= MAX_HOP_VALUE:
            return least, self._hop(kind | value << ARCS_SHIFT | HOPS, target)
        content = pack("<HH", kind | len(links) << ARCS_SHIFT, value)
        for cost, target in sorted(links):
            content += pack("<HH", target, cost - least)
        return least, self._add(content)

    def _hop(self, head: int, target: int) -> int:
        content, slot = pack("<HH", head, target), (target * 7 + (head >> ARCS_SHIFT)) % _REMEMBERED
        known = self._hops[slot]
        if known:
            page, at = self._place(known)
            if page[at : at + Cell.SIZE] == content:
                return known
        known = self._hops[slot] = self._add(content)
        return known

    def reserve(self) -> int:
        """A junction to a node that is still to be written."""
        return self._add(pack("<HH", JUNCTION | HOPS, 0))

    def lead(self, reserved: int, target: int) -> None:
        page, at = self._place(reserved)
        pack_into("<H", page, at + Cell.value, target)

    def _place(self, node: int) -> "tuple[bytearray, int]":
        page, cell = divmod(node, 1 << PAGE_SHIFT)
        return self._pages[page - self._first_page], Cell.SIZE * cell

    def _add(self, content: bytes) -> int:
        if self._used + len(content) > self._page_bytes:
            if len(self._pages) == self._most_pages:
                raise ValueError("the names are too long for one list; give fewer")
            self._close_page()
            self._pages.append(allocate_low(self._page_bytes))
            self._used = 0
        at = self._used
        self._used += len(content)
        self._pages[-1][at : self._used] = content
        return (self._first_page + len(self._pages) - 1 << PAGE_SHIFT) + at // Cell.SIZE

    def _close_page(self) -> None:
        page = allocate_low(self._used)
        page[:] = memoryview(self._pages[-1])[: self._used]
        self._pages[-1] = page

    def pages(self) -> "list[bytearray]":
        """All of the list's. A spare one holds a dead end."""
        self._close_page()
        while len(self._pages) < self._most_pages:
            self._pages.append(allocate(Cell.SIZE))
            self._pages[-1][0] = JUNCTION
        return self._pages
