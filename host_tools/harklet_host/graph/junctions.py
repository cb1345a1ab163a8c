"""Keeps a junction only where it saves cells, and adds those that long lists of arcs need."""

from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from harklet import nodes

from .store import Link, NodeStore


def tidy_junctions(store: NodeStore, roots: Sequence[int]) -> None:
    _dissolve(store, roots)
    for node in store.reachable(roots):
        # Cheapest first, since a crowded search drops what it meets last.
        links = tuple(sorted(store.links[node], key=lambda link: link[1]))
        while len(links) > nodes.MAX_ARCS:
            pieces = range(0, len(links), nodes.MAX_ARCS)
            links = tuple((store.junction(links[at : at + nodes.MAX_ARCS]), 0) for at in pieces)
        store.links[node] = links


def _dissolve(store: NodeStore, roots: Sequence[int]) -> None:
    reachable = store.reachable(roots)
    parents = Counter(target for node in reachable for target, _ in store.links[node])
    named = {*roots, *(store.values[node] for node in reachable if store.kinds[node] == nodes.CALL)}
    inner_first = TopologicalSorter(
        {
            node: [to for to, _ in store.links[node] if store.kinds[to] == nodes.JUNCTION]
            for node in reachable
        }
    )
    dissolved: set[int] = set()
    for node in inner_first.static_order():
        store.links[node] = links = _bypass(store, store.links[node], dissolved)
        # Kept, it takes parents + 1 + links cells; dissolved, parents * links.
        saving = (parents[node] - (node not in named)) * (len(links) - 1) - 2
        if store.kinds[node] == nodes.JUNCTION and saving <= 0:
            dissolved.add(node)


def _bypass(store: NodeStore, links: Iterable[Link], dissolved: set[int]) -> tuple[Link, ...]:
    cheapest: dict[int, int] = {}
    for node, cost in links:
        for target, further in store.links[node] if node in dissolved else [(node, 0)]:
            cheapest[target] = min(cost + further, cheapest.get(target, nodes.MAX_ARC_COST))
    return tuple(cheapest.items())
