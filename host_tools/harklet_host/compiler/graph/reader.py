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
                found[first + at] = Node(kind, value, fall + _arcs(cells[at + 1 : after]))
            at = after
    return found


def _arcs(cells: list[tuple[int, int]]) -> list[Link]:
    arcs = []
    for target, value in cells:
        second = value - graph_format.SECOND_ARC
        arcs += [(target, value)] if second < 0 else [(target, 0), (second, 0)]
    return arcs


def read_inlined(graph: Graph | Table) -> dict[int, Node]:
    """The same, but each RULE leads to a copy of its words, and each EXIT of those leads on.

    A PAIR is two phones, and a PAUSE is an EDGE and a CALL. The new nodes' names are no cells.
    """
    nodes = _spelled_out(read_nodes(graph))
    found = dict(nodes)
    for rule, (kind, callee, exits) in nodes.items():
        if kind == graph_format.RULE:
            base = rule * 4 * graph_format.MAX_CELLS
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


def _spelled_out(nodes: dict[int, Node]) -> dict[int, Node]:
    found = {}
    for cell, (kind, value, links) in nodes.items():
        second, edge, call = (cell + n * graph_format.MAX_CELLS for n in (1, 2, 3))
        if pauses := [to for to, _ in links if nodes[to].kind == graph_format.PAUSE]:
            others = [link for link in links if link[0] not in pauses]
            found[edge] = Node(graph_format.EDGE, graph_format.SILENCE, [(call, 0)])
            found[call] = Node(graph_format.CALL, pauses[0], others)
            links = [(edge if to in pauses else to, cost) for to, cost in links]
        if kind == graph_format.PAIR:
            found[second] = Node(graph_format.PHONE, value >> 8, links)
            kind, value, links = graph_format.PHONE, value & 255, [(second, 0)]
        elif kind == graph_format.PAUSE:
            kind = graph_format.JUNCTION
        found[cell] = Node(kind, value, links)
    return found
