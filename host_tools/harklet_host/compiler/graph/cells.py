"""Lays nodes out as the cells of `harklet.table.graph_format`, so that most take only one."""

import struct
from collections import Counter
from collections.abc import Sequence

from harklet.table import graph_format
from harklet_host.compiler.graph.store import (
    CALLING,
    EMITTING,
    MOST_CELLS,
    Link,
    NodeStore,
    too_many_cells,
)

_PAGE_CELLS = 1 << graph_format.PAGE_SHIFT


def lay_out(store: NodeStore, roots: Sequence[int]) -> tuple[list[bytes], dict[int, int]]:
    """The pages, and each node's cell."""
    reachable = store.reachable(roots)[::-1]
    falls = _choose_falls(store, reachable)
    cells = _place(store, _chained(reachable, falls), falls)
    pages = [bytearray(4)]
    for node, cell in cells.items():
        kind, value = store.kinds[node], store.values[node]
        links = _arcs(store, node, falls)
        if cell >> graph_format.PAGE_SHIFT == len(pages):
            pages.append(bytearray())
        if _hops(store, node):
            head = kind | value << graph_format.ARCS_SHIFT | graph_format.HOPS
            pages[-1] += struct.pack("<HH", head, cells[links[0][0]])
            continue
        head = (
            kind
            | graph_format.FALLS * (node in falls)
            | _arc_cells(links) << graph_format.ARCS_SHIFT
        )
        pages[-1] += struct.pack("<HH", head, cells[value] if kind in CALLING else value)
        paired = 2 * (len(links) - _arc_cells(links))
        for (first, _), (second, _) in zip(links[:paired:2], links[1:paired:2], strict=True):
            pages[-1] += struct.pack("<HH", cells[first], cells[second] + graph_format.SECOND_ARC)
        for target, cost in links[paired:]:
            pages[-1] += struct.pack("<HH", cells[target], cost)
    return [bytes(page) for page in pages], cells


def _arcs(store: NodeStore, node: int, falls: dict[int, int]) -> list[Link]:
    return [link for link in store.links[node] if link[0] != falls.get(node)]


def _arc_cells(links: Sequence[Link]) -> int:
    """The free ones come first, and stand two to a cell."""
    return len(links) - sum(cost == 0 for _, cost in links) // 2


def _hops(store: NodeStore, node: int) -> bool:
    fits = store.kinds[node] not in CALLING and store.values[node] <= graph_format.MAX_HOP_VALUE
    return fits and len(store.links[node]) == 1 and store.links[node][0][1] == 0


def _may_fall(store: NodeStore, node: int) -> list[int]:
    """A fall-through is free and is tried first, so it may pass only arcs of no set order."""
    links = (
        () if _hops(store, node) or store.kinds[node] == graph_format.RULE else store.links[node]
    )
    first = next((target for target, _ in links if store.kinds[target] not in EMITTING), None)
    free = [to for to, cost in links if cost == 0]
    if len(free) % 2 == 0:  # it would save no cell
        return []
    return [to for to in free if to == first or store.kinds[to] in EMITTING]


def _choose_falls(store: NodeStore, reachable: list[int]) -> dict[int, int]:
    """Match nodes to successors, those with the least choice first, never closing a loop."""
    choices = {node: _may_fall(store, node) for node in reachable}
    claims = Counter(target for targets in choices.values() for target in targets)
    falls: dict[int, int] = {}
    taken = set()
    other_end = {node: node for node in reachable}  # for both ends of each chain
    for node in sorted(reachable, key=lambda node: len(choices[node])):
        free = [to for to in choices[node] if to not in taken and to != other_end[node]]
        if free:
            falls[node] = target = min(free, key=claims.__getitem__)
            taken.add(target)
            head, tail = other_end[node], other_end[target]
            other_end[head], other_end[tail] = tail, head
        claims.subtract(choices[node])
    return falls


def _chained(reachable: list[int], falls: dict[int, int]) -> list[int]:
    followers = set(falls.values())
    order = []
    for node in reachable:
        if node not in followers:
            order.append(node)
            while order[-1] in falls:
                order.append(falls[order[-1]])
    return order


def _place(store: NodeStore, order: list[int], falls: dict[int, int]) -> dict[int, int]:
    """Give each node its cell, and drop from `falls` those that would cross a page's end."""
    cells = {}
    at, page_end = 1, _PAGE_CELLS
    for node in order:
        size = 1 if _hops(store, node) else 1 + _arc_cells(store.links[node])
        if at + size > page_end:
            at, page_end = page_end, page_end + _PAGE_CELLS
        if node in falls and at + size + 1 + len(store.links[falls[node]]) > page_end:
            del falls[node]
        cells[node] = at
        at += 1 if _hops(store, node) else 1 + _arc_cells(_arcs(store, node, falls))
    if at > MOST_CELLS:
        raise too_many_cells()
    return cells
