"""Merges states that always hold the same paths, which saves both cells and tokens."""

from collections import defaultdict
from collections.abc import Sequence

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore, cheapest_links


def merge_equivalent_states(store: NodeStore, roots: Sequence[int]) -> None:
    """Those that have one senone and the same incoming arcs.

    They arise at a word's last phone, where silence and the next word are tied contexts.
    """
    incoming: dict[int, list[Link]] = defaultdict(list)
    for node in store.reachable(roots):
        for target, cost in store.links[node]:
            if store.kinds[target] == graph_format.BRIEF:
                incoming[target].append((node, cost))
    firsts: dict[tuple[int, tuple[Link, ...]], int] = {}
    for node, ways in incoming.items():
        first = firsts.setdefault((store.values[node], tuple(ways)), node)
        if first != node:
            store.links[first] = cheapest_links(store.links[first] + store.links[node])
            for parent, _ in ways:
                store.links[parent] = tuple(link for link in store.links[parent] if link[0] != node)
