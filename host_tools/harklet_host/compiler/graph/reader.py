"""Reads a graph's cells back as nodes."""

import struct
from typing import NamedTuple

from harklet.table import Table, graph_format
from harklet_host.compiler.graph import Graph
from harklet_host.compiler.graph.store import Link


class Node(NamedTuple):
    kind: int
    value: int
    links: list[Link]  # its fall first


def read_nodes(graph: Graph | Table) -> dict[int, Node]:
    """By the index of its first cell."""
    found = {}
    for number, page in enumerate(graph.pages):
        cells = list(struct.iter_unpack("<HH", bytes(page)))
        first, at = number << graph_format.PAGE_SHIFT, 0
        while at < len(cells):
            head, value = cells[at]
            kind, count = (
                head & graph_format.KIND_MASK,
                (head & ~graph_format.HOPS) >> graph_format.ARCS_SHIFT,
            )
            if head & graph_format.HOPS:
                after = at + 1
                found[first + at] = Node(kind, count, [(value, 0)])
            else:
                after = at + 1 + count
                fall = [(first + after, 0)] if head & graph_format.FALLS else []
                found[first + at] = Node(kind, value, fall + cells[at + 1 : after])
            at = after
    return found


def read_inlined(graph: Graph | Table) -> dict[int, Node]:
    """The same, but each RULE leads to a copy of its words, and each EXIT of those leads on."""
    nodes = read_nodes(graph)
    found = dict(nodes)
    for rule, (kind, callee, exits) in nodes.items():
        if kind == graph_format.RULE:
            base = rule * graph_format.MAX_CELLS
            found[rule] = Node(kind, callee, [(base + callee, 0)])
            waiting = [callee]
            for cell in waiting:
                if base + cell not in found:
                    own = nodes[cell]
                    links = [(base + target, cost) for target, cost in own.links]
                    if own.kind == graph_format.EXIT:
                        links = exits[own.value : own.value + 1]
                    found[base + cell] = own._replace(links=links)
                    waiting += (target for target, _ in own.links)
    return found
