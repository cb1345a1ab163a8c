"""Builds the trees of shared words, and the RULE by which each state calls them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from harklet.table import graph_format
from harklet_host.compiler.graph.offers import (
    MOST_EXITS,
    NO_LABEL,
    Continuation,
    Entry,
    Exit,
    Offer,
    Offers,
    Outcome,
    Step,
)
from harklet_host.compiler.graph.pauses import Pauses
from harklet_host.compiler.graph.shared_words import SharedWords, find_shared_words
from harklet_host.compiler.graph.store import Link, NodeStore, push_cost
from harklet_host.compiler.graph.trees import Branch, Sounds, prefix_tree


class Calls:
    """`pauses` is as for `Offers`. `after` gives the node that follows a word into a state.

    Nothing is built until a state asks for it: one that lies within a call may never do so.
    """

    def __init__(
        self,
        store: NodeStore,
        offers: Mapping[int, Offer],
        pauses: Mapping[int, Pauses],
        after: Callable[[int], int],
    ) -> None:
        self._store, self._pauses, self._after = store, pauses, after
        self._offers = Offers(offers, pauses)
        self._shared = list(find_shared_words(self._offers))
        self._callees: dict[int, list[tuple[Link, list[Exit]]]] = {}
        self._places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, shared in enumerate(self._shared):
            for place, state in enumerate(shared.states):
                self._places[state].append((number, place))

    def called_by(self, state: int) -> set[Sounds]:
        shared = (self._shared[number] for number, _ in self._places[state])
        return {entry.phones for each in shared for entry in each.entries}

    def links(self, state: int) -> Iterator[Link]:
        for number, place in self._places[state]:
            if number not in self._callees:
                self._callees[number] = list(self._build(self._shared[number]))
            for (callee, cost), exits in self._callees[number]:
                arcs = [(self._onward(way[place]), 0) for way in exits]
                yield self._store.add(graph_format.RULE, callee, arcs), cost

    def _build(self, shared: SharedWords) -> Iterator[tuple[Link, list[Exit]]]:
        """As few trees as there can be, for a RULE has room for only so many exits."""
        waiting = sorted(shared.entries, reverse=True)
        while waiting:
            steps: dict[Entry, Step] = {}
            exits: dict[Exit, int] = {}
            while waiting and len(exits) <= graph_format.MAX_ARCS - MOST_EXITS:
                entry = waiting.pop()
                steps[entry] = self._offers.step(shared.states, entry)
                for way in steps[entry].exits:
                    exits.setdefault(way, len(exits))
            tree, cost = push_cost(self._tree(steps, exits, {}))
            yield (self._store.junction(tree), cost), list(exits)

    def _tree(
        self, steps: Mapping[Entry, Step], exits: Mapping[Exit, int], made: dict[Continuation, int]
    ) -> list[Link]:
        branches = []
        for entry, (label, cost, onward) in steps.items():
            if not isinstance(onward, Continuation):
                node = self._store.add(graph_format.EXIT, exits[onward], [])
            elif (node := made.get(onward, -1)) < 0:
                words = self._tree(onward.steps, exits, made)
                [(node, _)] = self._pauses[onward.state].within(words)
                made[onward] = node
            if label != NO_LABEL:
                node = self._store.add(graph_format.WORD, label, [(node, cost)])
            branches.append(Branch(entry.phones, node, entry.cost))
        return prefix_tree(self._store, branches)

    def _onward(self, outcomes: tuple[Outcome, ...]) -> int:
        links = []
        for label, target, cost in outcomes:
            node = self._after(target)
            if label != NO_LABEL:
                node = self._store.chain(graph_format.WORD, label, node)
            links.append((node, cost))
        is_free = len(links) == 1 and not links[0][1]
        return links[0][0] if is_free else self._store.junction(links)
