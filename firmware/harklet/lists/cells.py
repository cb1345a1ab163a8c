"""Writes nodes into a list's pages. Each comes after those that it leads to.

A board's free heap is in pieces, so the pages are as small as their number allows.
"""

import gc
import sys
from struct import pack_into

from ..portable import allocate, const
from ..table.graph_format import ARCS_SHIFT, HOPS, JUNCTION, MAX_HOP_VALUE, PAGE_SHIFT, Cell

COST_SHIFT = const(16)  # a link is its cost << COST_SHIFT | its node, and so takes no heap
_NODE = const(0xFFFF)
_LARGEST_NODE = const(44)  # cells: an arc for each phone, and a few more
_REMEMBERED = const(256)  # hops, so that a name's pronunciations share their ends


def allocate_low(size: int) -> bytearray:
    """For a buffer that is kept. Among garbage, it would cut a board's free heap further."""
    if sys.implementation.name == "micropython":
        gc.collect()
    return allocate(size)


class Cells:
    def __init__(self, first_page: int, pages: int, most_cells: int) -> None:
        self._first_page, self._most_pages = first_page, pages
        self._page_bytes = Cell.SIZE * min(most_cells // pages + _LARGEST_NODE, 1 << PAGE_SHIFT)
        self._is_cramped = False
        self._pages = [self._new_page()]
        self._used = 0  # bytes of the last page
        self._hops = [0] * _REMEMBERED
        self._hop_contents = [0] * _REMEMBERED

    def node(self, kind: int, value: int, links: "list[int]") -> int:
        """A link to a node with those links. The cost that they all have is pushed to it."""
        count = len(links)
        if count == 1 and value <= MAX_HOP_VALUE:
            return links[0] if kind == JUNCTION else self.hop(kind, value, links[0])
        links.sort()
        least = links[0] >> COST_SHIFT if links else 0
        node = self._add(kind | count << ARCS_SHIFT, value, count)
        for link in links:
            self._add(link & _NODE, (link >> COST_SHIFT) - least, 0)
        return least << COST_SHIFT | node

    def hop(self, kind: int, value: int, link: int) -> int:
        target = link & _NODE
        content, slot = (value << 4 | kind) << 16 | target, (target * 7 + value) % _REMEMBERED
        if self._hop_contents[slot] != content:
            self._hops[slot] = self._add(kind | value << ARCS_SHIFT | HOPS, target, 0)
            self._hop_contents[slot] = content
        return link - target + self._hops[slot]

    def reserve(self) -> int:
        """A junction to a node that is still to be written."""
        return self._add(JUNCTION | HOPS, 0, 0)

    def lead(self, reserved: int, link: int) -> None:
        """The link's cost is dropped."""
        page, cell = divmod(reserved, 1 << PAGE_SHIFT)
        at = Cell.SIZE * cell + Cell.value
        pack_into("<H", self._pages[page - self._first_page], at, link & _NODE)

    def _add(self, head: int, value: int, arcs: int) -> int:
        """One cell, in a page that has room for that many arcs after it. Gives its index."""
        pages, at = self._pages, self._used
        if at + Cell.SIZE * arcs >= self._page_bytes:
            if len(pages) == self._most_pages:
                if self._is_cramped:
                    raise MemoryError("the heap has no room for so many names")
                raise ValueError("the names are too long for one list; give fewer")
            self._close_page()
            pages.append(self._new_page())
            at = 0
        pack_into("<HH", pages[-1], at, head, value)
        self._used = at + Cell.SIZE
        return (self._first_page + len(pages) - 1 << PAGE_SHIFT) + at // Cell.SIZE

    def _new_page(self) -> bytearray:
        """`most_cells` is generous, so where the heap has no such piece a smaller one may do."""
        while True:
            try:
                return allocate_low(self._page_bytes)
            except MemoryError:
                self._page_bytes, self._is_cramped = self._page_bytes * 7 >> 5 << 2, True
                if self._page_bytes < Cell.SIZE * _LARGEST_NODE:
                    raise

    def _close_page(self) -> None:
        """Its spare cells become dead ends."""
        for at in range(self._used, self._page_bytes, Cell.SIZE):
            self._pages[-1][at] = JUNCTION

    def pages(self) -> "list[bytearray]":
        """All of the list's, even those that it does not need."""
        self._close_page()
        while len(self._pages) < self._most_pages:
            self._pages.append(allocate(Cell.SIZE))
            self._pages[-1][0] = JUNCTION
        return self._pages
