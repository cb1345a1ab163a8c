"""Merges states that always hold the same paths, which saves both cells and tokens."""

from collections import defaultdict
from collections.abc import Sequence

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore, cheapest_links


def merge_twins(store: NodeStore, roots: Sequence[int]) -> None:
    """Twins have one senone and the same ways in.

    They come of a word's last phone, where silence and the next word are contexts that sound alike.
    """
    ways_in: dict[int, list[Link]] = defaultdict(list)
    for node in store.reachable(roots):
        for target, cost in store.links[node]:
            if store.kinds[target] == graph_format.BRIEF:
                ways_in[target].append((node, cost))
    firsts: dict[tuple[int, tuple[Link, ...]], int] = {}
    for node, ways in ways_in.items():
        first = firsts.setdefault((store.values[node], tuple(ways)), node)
        if first != node:
            store.links[first] = cheapest_links(store.links[first] + store.links[node])
            for parent, _ in ways:
                store.links[parent] = tuple(link for link in store.links[parent] if link[0] != node)
