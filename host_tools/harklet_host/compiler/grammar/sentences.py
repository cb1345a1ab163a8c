"""Lists, counts and samples what a grammar lets one say. Garbage and fillers are left out."""

import heapq
import random
from collections.abc import Iterator
from functools import cached_property
from itertools import count

from harklet_host.compiler.grammar.automaton import DICTATION, Automaton, State
from harklet_host.compiler.grammar.digraph import components, reachable
from harklet_host.compiler.grammar.limits import Budget

Subset = frozenset[int]  # the states that some words lead to
MAX_ENDLESS = 1000  # sentences listed of a grammar that has no last one
_MAX_EXTRA_WORDS = 30  # beyond its shortest, in those sentences


def _moves(states: list[State]) -> dict[str, Subset]:
    targets: dict[str, set[int]] = {}
    for arc in (arc for state in states for arc in state.arcs):
        if arc.word:
            text = DICTATION if arc.word.spoken == DICTATION else arc.word.text
            targets.setdefault(text, set()).add(arc.target)
    return {text: frozenset(found) for text, found in targets.items()}


class Sentences:
    """The automaton by text alone, so that each sentence has one path. May raise OutOfSteps."""

    def __init__(self, automaton: Automaton) -> None:
        self._states = automaton.states
        self._start: Subset = frozenset(automaton.entries)
        self._moves: dict[Subset, dict[str, Subset]] = {}
        self._intents: dict[Subset, set[int]] = {}  # that may end there
        self._sources: dict[Subset, list[tuple[Subset, str]]] = {self._start: []}
        budget = Budget(sum(len(state.arcs) for state in automaton.states))
        queue = [self._start]
        for subset in queue:
            states = self._closure(subset, budget)
            self._moves[subset] = _moves(states)
            self._intents[subset] = {ending.intent for state in states for ending in state.endings}
            for text, target in self._moves[subset].items():
                if target not in self._sources:
                    queue.append(target)
                self._sources.setdefault(target, []).append((subset, text))
        self._ends: dict[int, list[Subset]] = {}  # by intent, the nearest first
        for subset in queue:
            for intent in self._intents[subset]:
                self._ends.setdefault(intent, []).append(subset)

    def _closure(self, subset: Subset, budget: Budget) -> list[State]:
        """Its states, then those that epsilon arcs lead to."""
        numbers, seen = sorted(subset), set(subset)
        for number in numbers:
            budget.spend(3 + len(self._states[number].arcs))
            for arc in self._states[number].arcs:
                if arc.word is None and arc.target not in seen:
                    seen.add(arc.target)
                    numbers.append(arc.target)
        return [self._states[number] for number in numbers]

    @cached_property
    def _path_counts(self) -> dict[Subset, int]:
        """How many texts lead to each subset. Those in or after a loop are left out."""
        counts: dict[Subset, int] = {}
        for subset, *others in reversed(
            components([self._start], lambda s: self._moves[s].values())
        ):
            sources = [source for source, _ in self._sources[subset]]
            if others or subset in sources or not all(source in counts for source in sources):
                continue
            counts[subset] = sum(counts[source] for source in sources) if sources else 1
        return counts

    def _all_ends(self) -> list[Subset]:
        return [subset for subset, intents in self._intents.items() if intents]

    def count(self, intent: int | None = None) -> int | None:
        """Of one intent or of all; None if there is no end to them."""
        ends = self._all_ends() if intent is None else self._ends.get(intent, [])
        if all(subset in self._path_counts for subset in ends):
            return sum(self._path_counts[subset] for subset in ends)
        return None

    def __iter__(self) -> Iterator[str]:
        """All of them; or if there is no end to them, the shortest MAX_ENDLESS."""
        if self.count() is None:
            yield from self._shortest_first()
            return
        stack = [(self._start, "")]
        while stack:
            subset, said = stack.pop()
            if self._intents[subset]:
                yield said[1:]
            stack += [(to, f"{said} {text}") for text, to in reversed(self._moves[subset].items())]

    def _shortest_first(self) -> Iterator[str]:
        to_end: dict[Subset, int] = {}
        backwards = reachable(self._all_ends(), lambda to: (s for s, _ in self._sources[to]))
        for subset, after in backwards.items():
            to_end[subset] = 0 if subset is after else to_end[after] + 1
        order, left = count(), MAX_ENDLESS
        longest = max(to_end.values()) + _MAX_EXTRA_WORDS
        # Of equal lengths the one nearest its end comes first, so that few are begun in vain.
        heap = [(to_end[self._start], to_end[self._start], next(order), self._start, "")]
        while heap and left and heap[0][0] <= longest:
            length, to_go, _, subset, said = heapq.heappop(heap)
            if not to_go:
                left -= 1
                yield said[1:]
            for text, to in self._moves[subset].items():
                total = length - to_go + 1 + to_end[to]
                heapq.heappush(heap, (total, to_end[to], next(order), to, f"{said} {text}"))

    def samples(self, intent: int, most: int) -> list[str]:
        """Different sentences of an intent: a shortest, then random ones."""
        rng = random.Random(0)
        ends = self._ends.get(intent, [])
        found: dict[str, None] = {}
        for attempt in range(10 * most if ends else 0):
            subset = rng.choice(ends) if attempt else ends[0]
            words: list[str] = []
            while subset != self._start:
                # A subset's first source is the one nearest the start.
                sources = self._sources[subset]
                subset, text = rng.choice(sources) if attempt and len(words) < 16 else sources[0]
                words.append(text)
            found[" ".join(reversed(words))] = None
            if len(found) == most:
                break
        return list(found)
