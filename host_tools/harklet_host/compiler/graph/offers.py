"""The words that a state offers, and how far those of several states run alike."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harklet_host.compiler.graph.trees import Sounds, tree_size

NO_LABEL = -1
MOST_EXITS = 32  # of one continuation
_LONGEST_PHRASE = 12  # words
_STATE_CELLS = 3  # beside its words


class Entry(NamedTuple):
    """A way to say a word, and the cost that is paid on entering it."""

    phones: Sounds
    cost: int


class Outcome(NamedTuple):
    """What follows an entry's last phone. Homophones have one each."""

    label: int  # or NO_LABEL, if the word has been recorded already
    target: int  # a state
    cost: int  # beyond the entry's


Offer = dict[Entry, tuple[Outcome, ...]]  # the words of one state
Exit = tuple[tuple[Outcome, ...], ...]  # for each of several states, where their ways part


class Step(NamedTuple):
    """What several states' ways have in common after an entry."""

    label: int  # or NO_LABEL, if theirs differ
    cost: int
    onward: "Continuation | Exit"

    @property
    def exits(self) -> Iterable[Exit]:
        return self.onward.exits if isinstance(self.onward, Continuation) else [self.onward]


@dataclass(frozen=True, eq=False)
class Continuation:
    """Stands for one state in each caller, all with the same words: "room", after "living"."""

    state: int  # any of them
    steps: dict[Entry, Step]
    exits: dict[Exit, None]
    saving: int  # in cells


class Offers:
    """`pauses` has the states in which no sentence can end or be gated, each with its pauses."""

    def __init__(self, offers: Mapping[int, Offer], pauses: Mapping[int, Hashable]) -> None:
        self.by_state = offers
        self._pauses = pauses
        self._users = Counter(entry for offer in offers.values() for entry in offer)
        self._continuations: dict[tuple[int, ...], Continuation | None] = {}

    def outcomes(self, states: Sequence[int], entry: Entry) -> Exit:
        return tuple(self.by_state[state][entry] for state in states)

    def step(self, states: Sequence[int], entry: Entry, depth: int = 1) -> Step:
        outcomes = self.outcomes(states, entry)
        label, _, cost = outcomes[0][0]
        if any(len(own) > 1 or own[0].label != label for own in outcomes):
            return Step(NO_LABEL, 0, outcomes)
        if depth < _LONGEST_PHRASE and all(own.cost == cost for (own,) in outcomes):
            targets = tuple(own.target for (own,) in outcomes)
            if targets not in self._continuations:
                self._continuations[targets] = None  # a loop leaves the call
                self._continuations[targets] = self._continuation(targets, depth + 1)
            if continuation := self._continuations[targets]:
                return Step(label, cost, continuation)
        return Step(label, 0, tuple((own._replace(label=NO_LABEL),) for (own,) in outcomes))

    def _continuation(self, states: tuple[int, ...], depth: int) -> Continuation | None:
        first, copies = states[0], len(set(states))
        if copies == 1 or first not in self._pauses:
            return None
        entries = self.by_state[first].keys()
        if any(
            self._pauses.get(state) != self._pauses[first] or self.by_state[state].keys() != entries
            for state in states
        ):
            return None
        # A call cannot make another, so what other states offer too would be stored again.
        repeated = tree_size([entry.phones for entry in entries if self._users[entry] > copies])
        saving = (2 * copies - 1) * _STATE_CELLS - repeated
        if saving <= 0:
            return None
        steps = {entry: self.step(states, entry, depth) for entry in entries}
        exits = {way: None for step in steps.values() for way in step.exits}
        if len(exits) > MOST_EXITS:
            return None
        return Continuation(first, steps, exits, saving + saving_after(steps.values()))


def saving_after(steps: Iterable[Step]) -> int:
    continuations = {step.onward for step in steps if isinstance(step.onward, Continuation)}
    return sum(continuation.saving for continuation in continuations)
