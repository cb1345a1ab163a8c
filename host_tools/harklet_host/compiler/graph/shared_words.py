"""Finds the words that several states offer, and makes one tree of them, which those states call.

It works on the finished automaton, so it serves a rule that is used in many places, ranges that
only overlap, and refusing paths alike.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore, push_cost
from harklet_host.compiler.graph.trees import Branch, Sounds, prefix_tree, tree_size

_LEAST_SAVING = 6  # cells. A call also costs time, and parts words that begin alike
_CALL_CELLS = 2


class Entry(NamedTuple):
    """A way to say a word, and the cost that is paid on entering it."""

    phones: Sounds
    cost: int


class Outcome(NamedTuple):
    """What follows an entry's last phone. Homophones have one each."""

    label: int
    target: int  # a state
    cost: int  # beyond the entry's


Offer = dict[Entry, tuple[Outcome, ...]]  # the words of one state


class SharedWords(NamedTuple):
    states: list[int]
    entries: list[Entry]


def find_shared_words(offers: Mapping[int, Offer]) -> Iterator[SharedWords]:
    """Greedily, those that save the most cells first. No entry of a state is in two."""
    users: dict[Entry, set[int]] = defaultdict(set)
    for state, offer in offers.items():
        for entry in offer:
            users[entry].add(state)

    def common_to(states: tuple[int, ...]) -> SharedWords:
        fewest = min((offers[state] for state in states), key=len)
        return SharedWords([*states], [each for each in fewest if users[each].issuperset(states)])

    def candidates(entries: Iterable[Entry]) -> Iterator[tuple[int, tuple[int, ...]]]:
        for states in {tuple(sorted(users[entry])) for entry in entries if len(users[entry]) > 1}:
            if states not in tried:
                tried.add(states)
                yield -_saving(common_to(states), offers), states

    tried: set[tuple[int, ...]] = set()
    queue = sorted(candidates(users))
    while queue and -queue[0][0] >= _LEAST_SAVING:
        promised, states = heapq.heappop(queue)
        shared = common_to(states)
        if (saving := _saving(shared, offers)) < -promised:  # another has taken some of them
            heapq.heappush(queue, (-saving, states))
            continue
        yield shared
        for entry in shared.entries:
            users[entry].difference_update(states)
        for candidate in candidates(shared.entries):
            heapq.heappush(queue, candidate)


def _saving(shared: SharedWords, offers: Mapping[int, Offer]) -> int:
    """In cells, roughly. Words with the same outcome are stored once even without a call."""
    if not shared.entries:
        return 0
    columns = _columns(shared, offers)
    callers = len(set(zip(*columns.values(), strict=True)))
    size = tree_size([entry.phones for entry in shared.entries]) / len(columns)
    copies = sum(len(set(column)) - 1 for column in columns.values())
    records = sum(len(set(column)) - 1 for column in set(columns.values()) if _is_alike(column))
    exits = {_exit_of(column) for column in columns.values()}
    return int(size * copies) + records - callers * (_CALL_CELLS + len(exits)) - len(exits)


_Column = tuple[tuple[Outcome, ...], ...]  # an entry's outcomes in each of the states


def _columns(shared: SharedWords, offers: Mapping[int, Offer]) -> dict[Entry, _Column]:
    return {
        entry: tuple(offers[state][entry] for state in shared.states) for entry in shared.entries
    }


def _is_alike(column: _Column) -> bool:
    """Whether it is one word with one label everywhere, which the shared tree can then record."""
    return all(len(own) == 1 and own[0].label == column[0][0].label for own in column)


_RECORDED = -1  # as the label of an outcome whose WORD is in the shared tree


def _exit_of(column: _Column) -> _Column:
    if _is_alike(column):
        return tuple((own._replace(label=_RECORDED),) for (own,) in column)
    return column


def build_calls(
    store: NodeStore, shared: SharedWords, offers: Mapping[int, Offer], after: Callable[[int], int]
) -> Iterator[tuple[int, Link]]:
    """Each state, with a link to its RULE. `after` gives the node after a word into a state."""

    def onward(outcomes: tuple[Outcome, ...]) -> Link:
        links = [
            (
                after(to)
                if label == _RECORDED
                else store.chain(graph_format.WORD, label, after(to)),
                cost,
            )
            for label, to, cost in outcomes
        ]
        return links[0] if len(links) == 1 else (store.junction(links), 0)

    waiting = sorted(_columns(shared, offers).items(), reverse=True)
    while waiting:  # a RULE has room for only so many exits
        exits: dict[_Column, int] = {}
        branches = []
        while waiting and len(exits) < graph_format.MAX_ARCS:
            entry, column = waiting.pop()
            node = store.add(graph_format.EXIT, exits.setdefault(_exit_of(column), len(exits)), [])
            if _is_alike(column):
                node = store.chain(graph_format.WORD, column[0][0].label, node)
            branches.append(Branch(entry.phones, node, entry.cost))
        tree, cost = push_cost(prefix_tree(store, branches))
        for at, state in enumerate(shared.states):
            arcs = [onward(column[at]) for column in exits]
            yield state, (store.add(graph_format.RULE, store.junction(tree), arcs), cost)
