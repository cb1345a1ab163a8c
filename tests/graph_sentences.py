"""Reads back the sentences of a built graph, to check it against its grammar."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from harklet.table import graph_format
from harklet_host.compiler.graph import Graph
from harklet_host.compiler.graph.reader import Node, read_inlined
from harklet_host.compiler.graph.store import Link


class Sentence(NamedTuple):
    """`labels` are what `harklet.meaning.read` takes. `cost` is the least, in nats."""

    intent: str
    labels: list[tuple[str, Any]]
    flags: int
    cost: float
    anywhere: bool

    @property
    def text(self) -> str:
        return " ".join(text for text, _ in self.labels if text)


def sentences(graph: Graph, max_words: int = 50) -> Iterator[Sentence]:
    """Every sentence of up to `max_words` words, shortest first, without fillers."""
    graph_nodes = read_inlined(graph)
    labels = [json.loads(label) for label in graph.labels]
    intents = graph.description["intents"]
    for entry in ("start", "anywhere"):
        root = graph.description[entry]
        level: list[tuple[list[tuple[str, Any]], list[Link]]] = [([], [(root, 0)])] if root else []
        for _ in range(max_words + 1):
            deeper = []
            for said, links in level:
                for label, onward in _next_labels(graph_nodes, links).items():
                    if len(labels[label]) == 2:
                        deeper.append(([*said, tuple(labels[label])], onward))
                        continue
                    intent, actions, flags = labels[label]
                    cost = min(cost for _, cost in onward) / graph_format.NAT
                    whole = [*said, ("", actions)]
                    yield Sentence(intents[intent][0], whole, flags, cost, entry == "anywhere")
            level = deeper


def _next_labels(graph_nodes: dict[int, Node], links: list[Link]) -> dict[int, list[Link]]:
    """The labels that can come next: a WORD's with where it leads, an END's with itself."""
    found: dict[int, list[Link]] = defaultdict(list)
    cheapest: dict[int, int] = {}
    stack = links[::-1]
    while stack:
        cell, cost = stack.pop()
        if cheapest.get(cell, cost + 1) <= cost:
            continue
        cheapest[cell] = cost
        node = graph_nodes[cell]
        onward = [(target, cost + further) for target, further in node.links]
        if node.kind == graph_format.WORD:
            found[node.value] += onward
        elif node.kind == graph_format.END:
            found[node.value].append((cell, cost))
        else:
            stack += onward[::-1]
    return found
