"""Chooses the words that several states offer, to be stored once and called from each.

It works on the finished automaton, so it serves a rule that is used in many places, ranges that
only overlap, and refusing paths alike.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harklet_host.compiler.graph.offers import NO_LABEL, Entry, Offers, saving_after
from harklet_host.compiler.graph.trees import tree_size

_LEAST_SAVING = 6  # cells. A call also costs time, and parts words that begin alike
_CALL_CELLS = 2

_States = tuple[int, ...]


class SharedWords(NamedTuple):
    states: _States
    entries: list[Entry]


def find_shared_words(offers: Offers) -> Iterator[SharedWords]:
    """Greedily, those that save the most cells first. No entry of a state is in two."""
    users: dict[Entry, set[int]] = defaultdict(set)
    for state, offer in offers.by_state.items():
        for entry in offer:
            users[entry].add(state)

    def common_to(states: _States) -> SharedWords:
        fewest = min((offers.by_state[state] for state in states), key=len)
        return SharedWords(states, [each for each in fewest if users[each].issuperset(states)])

    def sets_of_users(entry: Entry) -> Iterator[_States]:
        """All of them, and those that give it the same label."""
        by_label = defaultdict(list)
        for state in sorted(users[entry]):
            by_label[offers.by_state[state][entry][0].label].append(state)
        yield tuple(sorted(users[entry]))
        yield from map(tuple, by_label.values())

    def candidates(entries: Iterable[Entry]) -> Iterator[tuple[int, _States]]:
        for entry in entries:
            for states in sets_of_users(entry) if len(users[entry]) > 1 else ():
                if len(states) > 1 and states not in tried:
                    tried.add(states)
                    yield -_saving(common_to(states), offers), states

    tried: set[_States] = set()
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


def _saving(shared: SharedWords, offers: Offers) -> int:
    """In cells, roughly. Words with the same outcome are stored once even without a call."""
    if not shared.entries:
        return 0
    outcomes = [offers.outcomes(shared.states, entry) for entry in shared.entries]
    steps = [offers.step(shared.states, entry) for entry in shared.entries]
    size = tree_size([entry.phones for entry in shared.entries]) / len(outcomes)
    phones = int(size * sum(len(set(own)) - 1 for own in outcomes))
    recorded = {own for own, step in zip(outcomes, steps, strict=True) if step.label != NO_LABEL}
    words = sum(len(set(own)) - 1 for own in recorded)
    callers = len(set(zip(*outcomes, strict=True)))
    exits = len({way for step in steps for way in step.exits})
    return phones + words + saving_after(steps) - callers * (_CALL_CELLS + exits) - exits
