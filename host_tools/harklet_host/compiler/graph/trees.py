"""Turns pronunciations into lexical prefix trees of phones."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore, push_cost

Sounds = tuple[int, ...]  # a pronunciation, in a model's phone numbers


class Branch(NamedTuple):
    """One pronunciation of a word, and the node that follows its last phone."""

    phones: Sounds
    onward: int
    cost: int


def prefix_tree(store: NodeStore, branches: Iterable[Branch], depth: int = 0) -> list[Link]:
    """Into the first phones. Costs are pushed toward the root."""
    groups = defaultdict(list)
    for branch in branches:
        groups[branch.phones[depth]].append(branch)
    tree = []
    for phone, group in sorted(groups.items()):
        links = [(way.onward, way.cost) for way in group if len(way.phones) == depth + 1]
        longer = [way for way in group if len(way.phones) > depth + 1]
        links, cost = push_cost(links + prefix_tree(store, longer, depth + 1))
        tree.append((store.add(graph_format.PHONE, phone, links), cost))
    return tree


def tree_size(words: Collection[Sounds]) -> int:
    """How many phones a tree of these pronunciations has, if it shares no endings."""
    return len({phones[:end] for phones in words for end in range(1, len(phones) + 1)})


def edge(store: NodeStore, context: int, links: list[Link]) -> list[Link]:
    """To `links`, with that context in place of a phone."""
    if not links:
        return []
    pushed, cost = push_cost(links)
    return [(store.add(graph_format.EDGE, context, pushed), cost)]
