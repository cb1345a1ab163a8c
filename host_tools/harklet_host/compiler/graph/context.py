"""Turns pronunciations into lexical prefix trees of context-dependent HMM states."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore, push_cost
from harklet_host.model.units import Units

SILENCE = 0  # the phone
ANY = -1  # as a context: unknown speech
_OTHER_CONTEXTS = 3  # how many senones beside silence's stand for an unknown context


class Branch(NamedTuple):
    """One pronunciation of a word. `word` is its WORD node."""

    phones: tuple[int, ...]
    word: int
    cost: int


# For each first phone: the node after its first state, and the least cost of its words.
Tree = dict[int, Link]


class ContextExpander:
    """A phone between `before` and `after` is SOUND(first[before]), then BRIEF(second[after])."""

    def __init__(self, store: NodeStore, units: Units) -> None:
        self._store = store
        self._first: list[list[int]] = units.first.tolist()
        self._second: list[list[int]] = units.second.tolist()

    def tree(self, branches: Iterable[Branch], depth: int = 0) -> Tree:
        """Shares the words' prefixes, and pushes their costs toward the root."""
        groups = defaultdict(list)
        for branch in branches:
            groups[branch.phones[depth]].append(branch)
        tree = {}
        for phone, group in sorted(groups.items()):
            links = [(way.word, way.cost) for way in group if len(way.phones) == depth + 1]
            longer = [way for way in group if len(way.phones) > depth + 1]
            links += self.join(phone, self.tree(longer, depth + 1))
            tree[phone] = self._pushed(graph_format.JUNCTION, 0, links)
        return tree

    def enter(self, before: int, tree: Tree) -> list[Link]:
        """Into the first states of a tree."""
        return [
            (self._store.chain(graph_format.SOUND, senone, rest), cost)
            for phone, (rest, cost) in tree.items()
            for senone in _senones(self._first[phone], before)
        ]

    def join(self, phone: int, tree: Tree) -> list[Link]:
        """Through the second state of `phone` into a tree, each as the other's context."""
        groups: dict[int, Tree] = defaultdict(dict)
        for after, link in tree.items():
            groups[self._second[phone][after]][after] = link
        return [
            self._pushed(graph_format.BRIEF, senone, self.enter(phone, group))
            for senone, group in groups.items()
        ]

    def leave(self, phone: int, after: int, links: Sequence[Link]) -> list[Link]:
        """Through the second state of `phone`, before silence or before any other sound."""
        if not links:
            return []
        senones = _senones(self._second[phone], after)
        if after == ANY:
            senones = senones[1:]
        rest, cost = self._pushed(graph_format.JUNCTION, 0, links)
        return [(self._store.chain(graph_format.BRIEF, senone, rest), cost) for senone in senones]

    def _pushed(self, kind: int, value: int, links: Sequence[Link]) -> Link:
        if kind == graph_format.JUNCTION and len(links) == 1:
            return links[0]
        pushed, cost = push_cost(links)
        return self._store.add(kind, value, pushed), cost


def least_cells(words: Collection[tuple[int, ...]]) -> int:
    """Of a tree of these pronunciations: two for each phone that is not shared, and its arcs."""
    beginnings = {phones[:end] for phones in words for end in range(2, len(phones) + 1)}
    return 2 * len(beginnings) + len(words)


def _senones(by_context: list[int], context: int) -> list[int]:
    """For ANY: silence's senone, then the others that most contexts share."""
    if context != ANY:
        return [by_context[context]]
    others = Counter(senone for senone in by_context if senone != by_context[SILENCE])
    return [by_context[SILENCE], *(senone for senone, _ in others.most_common(_OTHER_CONTEXTS))]
