"""Puts a junction where it saves cells or a list of arcs is too long, and nowhere else."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter

from harklet.table import graph_format
from harklet_host.compiler.graph.store import (
    CALLING,
    EMITTING,
    Link,
    NodeStore,
    cheapest_links,
    push_cost,
)


def dissolve_junctions(store: NodeStore, roots: Sequence[int]) -> None:
    """Give a junction's links to its parents, unless that takes more cells."""
    reachable = store.reachable(roots)
    parents = Counter(target for node in reachable for target, _ in store.links[node])
    rules = {node for node in reachable if store.kinds[node] == graph_format.RULE}
    named = {
        *roots,
        *(store.values[node] for node in reachable if store.kinds[node] in CALLING),
        *(target for rule in rules for target, _ in store.links[rule]),  # one arc for each exit
    }
    # A pause returns to all the arcs of the node before it, so those must not mix with others.
    alone = {store.links[node][0] for node in reachable if len(store.links[node]) == 1}
    inner_first = TopologicalSorter[int]()
    for node in reachable:
        if node in rules:
            continue
        if inner := [to for to, _ in store.links[node] if store.kinds[to] == graph_format.JUNCTION]:
            inner_first.add(node, *inner)
    dissolved: set[int] = set()

    def bypassed(links: Iterable[Link]) -> Iterator[Link]:
        for node, cost in links:
            for target, further in store.links[node] if node in dissolved else [(node, 0)]:
                yield target, cost + further

    for node in inner_first.static_order():
        store.links[node] = links = cheapest_links(bypassed(store.links[node]))
        # A named junction stays anyway, so its parents need not pay for its cells.
        users = parents[node] + (node in named)
        if any(store.kinds[target] == graph_format.PAUSE for target, _ in links):
            is_needed = users > 1 or (node, 0) not in alone
        else:
            is_needed = _saves_cells(users, len(links))
        if store.kinds[node] == graph_format.JUNCTION and not is_needed:
            dissolved.add(node)


def add_junctions(store: NodeStore, roots: Sequence[int]) -> None:
    """Also sorts each node's links, cheapest first: a crowded search drops what it meets last."""
    _share_links(store, roots)
    for node in store.reachable(roots):
        if store.kinds[node] == graph_format.RULE:
            continue
        links = sorted(cheapest_links(store.links[node]), key=lambda link: link[1])
        while len(links) > graph_format.MAX_ARCS:
            pauses = [link for link in links if store.kinds[link[0]] == graph_format.PAUSE]
            links = [link for link in links if link not in pauses]
            pieces = (
                links[at : at + graph_format.MAX_ARCS]
                for at in range(0, len(links), graph_format.MAX_ARCS)
            )
            links = [(store.new(graph_format.JUNCTION, 0, piece), 0) for piece in pieces] + pauses
        store.links[node] = tuple(links)


def _share_links(store: NodeStore, roots: Sequence[int]) -> None:
    """Links that always stand together, as into a rule that several states offer, go in one."""
    owners: dict[Link, list[int]] = defaultdict(list)
    # Every gap between words has tokens in a pause, and each would have to visit a junction.
    for node in store.reachable(roots, pauses=False):
        if len(store.links[node]) > 1 and store.kinds[node] != graph_format.PAUSE:
            for link in store.links[node]:
                if store.kinds[link[0]] in EMITTING:
                    owners[link].append(node)
    groups: dict[tuple[int, ...], list[Link]] = defaultdict(list)
    for link, its_owners in owners.items():
        groups[tuple(its_owners)].append(link)
    for parents, links in groups.items():
        if _saves_cells(len(parents), len(links)):
            pushed, cost = push_cost(links)
            shared = store.new(graph_format.JUNCTION, 0, pushed), cost
            for parent in parents:
                store.links[parent] = (
                    shared,
                    *(own for own in store.links[parent] if own not in links),
                )


def _saves_cells(parents: int, links: int) -> bool:
    return parents + 1 + links < parents * links
