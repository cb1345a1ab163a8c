"""Joins phones that follow each other with no choice between them, so that two take one cell."""

from collections import Counter
from collections.abc import Sequence

from harklet.table import graph_format
from harklet_host.compiler.graph.store import NodeStore


def pair_phones(store: NodeStore, roots: Sequence[int]) -> None:
    reachable = store.reachable(roots)
    parents = Counter(target for node in reachable for target, _ in store.links[node])

    def is_narrow_phone(node: int) -> bool:
        return store.kinds[node] == graph_format.PHONE and store.values[node] <= 255

    taken = set()
    for node in reversed(reachable):  # a last phone that is left over can hop, and a pair cannot
        if node in taken or not is_narrow_phone(node) or len(store.links[node]) != 1:
            continue
        [(after, cost)] = store.links[node]
        differs = store.values[after] != store.values[node]
        if is_narrow_phone(after) and differs and parents[after] == 1 and not cost:
            store.kinds[node] = graph_format.PAIR
            store.values[node] |= store.values[after] << 8
            store.links[node] = store.links[after]
            taken.add(after)
