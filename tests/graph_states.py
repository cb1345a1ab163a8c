"""Writes a graph's phones out as their HMM states, as a plain reference for the search kernel."""

from collections import Counter

from harklet.table import graph_format
from harklet_host.compiler.graph.reader import Node, read_inlined

SETTLED = (graph_format.SILENCE, False)


def _senone(by_context, context):
    if context < len(by_context):
        return int(by_context[context])
    others = Counter(int(senone) for senone in by_context if senone != by_context[0])
    commonest = [senone for senone, _ in others.most_common()] + [int(by_context[0])] * 3
    return commonest[context - len(by_context)]


class States(dict):
    """Nodes by name, made as they are asked for. Phones, edges and rules are gone.

    A name is a cell, the context before it, and whether that phone's second state is to come.
    """

    def __init__(self, graph, units):
        self.nodes, self.units = read_inlined(graph), units
        self.entries = {name: (graph.description[name], *SETTLED) for name in ("start", "anywhere")}

    def __missing__(self, name):
        cell, before, pending = name
        kind, value, links = self.nodes[cell]
        onward = before, pending
        if kind in (graph_format.PHONE, graph_format.EDGE) and pending:
            senone = _senone(self.units.second[before], value)
            node = Node(graph_format.BRIEF, senone, [((cell, before, False), 0)])
            return self.setdefault(name, node)
        if kind == graph_format.PHONE:
            onward = value, True
            kind, value = graph_format.SOUND, _senone(self.units.first[value], before)
        elif kind == graph_format.EDGE:
            onward, kind = (value, False), graph_format.JUNCTION
        elif kind in (graph_format.RULE, graph_format.EXIT):
            kind = graph_format.JUNCTION
        elif kind == graph_format.CALL:
            value = (value, *onward)
        elif kind <= graph_format.TAIL:
            onward = SETTLED
        links = [((target, *onward), cost) for target, cost in links]
        return self.setdefault(name, Node(kind, value, links))
