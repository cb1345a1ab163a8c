"""Finds conflicts: pairs of sentences that are alike but mean different things.

Words are spelled out in symbols (themselves, or their sounds), and all paths that spell the
same are followed together. Two of them conflict if they meet or both end, and differ in meaning.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from harklet import meaning
from harklet_host.compiler.grammar.automaton import Automaton, Ending, Word
from harklet_host.compiler.grammar.limits import Budget

Step = tuple[int, int]  # a state, and the index of one of its arcs
Symbols = tuple[Hashable, ...]


@dataclass(frozen=True)
class Parse:
    steps: list[Step]
    last: Step  # a state, and the index of one of its endings
    words: list[Word]
    intent: int
    slots: dict[str, Any]
    text: str
    cost: float

    @property
    def spoken(self) -> list[str]:
        return [word.spoken for word in self.words]


class _Path(NamedTuple):
    before: "_Path | None"
    step: Step
    spoken: int  # a hash of the words so far


_Position = tuple[int, Symbols]  # a state, and what is left to spell of the word that leads there
_Subset = dict[_Position, _Path | None]  # in the grammar's order


def _arcs_to_endings(automaton: Automaton) -> dict[int, int | None]:
    """For each state the arc that leads soonest to an ending, or None where it has one."""
    sources: list[list[Step]] = [[] for _ in automaton.states]
    for number, state in enumerate(automaton.states):
        for index, arc in enumerate(state.arcs):
            sources[arc.target].append((number, index))
    queue = [number for number, state in enumerate(automaton.states) if state.endings]
    arcs: dict[int, int | None] = dict.fromkeys(queue)
    for number in queue:
        for source, index in sources[number]:
            if source not in arcs:
                arcs[source] = index
                queue.append(source)
    return arcs


class _Search:
    def __init__(self, automaton: Automaton, spell: Callable[[str], list[Symbols]]) -> None:
        self._automaton = automaton
        self._states = automaton.states
        self._spell = spell
        self._arcs_to_endings = _arcs_to_endings(automaton)
        self._budget = Budget(3 * sum(len(state.arcs) for state in automaton.states))

    def _parse(self, path: _Path | None, state: int, ending_index: int = 0) -> Parse:
        """The path, carried on from `state` to the nearest ending."""
        steps: list[Step] = []
        while path:
            steps.append(path.step)
            path = path.before
        steps.reverse()
        while (index := self._arcs_to_endings[state]) is not None:
            steps.append((state, index))
            state = self._states[state].arcs[index].target
        self._budget.spend(20 + 3 * len(steps))
        arcs = [self._states[source].arcs[index] for source, index in steps]
        words = [arc.word for arc in arcs if arc.word]
        ending: Ending = self._states[state].endings[ending_index]
        lists = self._automaton.list_slots.get(self._automaton.intents[ending.intent].name, ())
        labels = [(word.text, word.actions) for word in words]
        text, slots = meaning.read([*labels, ("", ending.actions)], lists)
        cost = ending.cost + sum(arc.cost for arc in arcs)
        return Parse(steps, (state, ending_index), words, ending.intent, slots, text, cost)

    def _between_words(self, subset: _Subset) -> Iterator[tuple[_Position, _Path | None]]:
        """The subset's members, each followed by where its epsilon arc leads."""
        for (state, left), path in subset.items():
            yield (state, left), path
            arcs = self._states[state].arcs
            if not left and arcs and arcs[-1].word is None:
                spoken = path.spoken if path else 0
                yield (arcs[-1].target, ()), _Path(path, (state, len(arcs) - 1), spoken)

    def _moves(self, subset: _Subset) -> Iterator[tuple[int, Symbols, _Path | None]]:
        for (state, left), path in self._between_words(subset):
            if left:
                yield state, left, path
                continue
            for index, arc in enumerate(self._states[state].arcs):
                if arc.word:
                    spoken = hash((path.spoken if path else 0, arc.word.spoken))
                    longer = _Path(path, (state, index), spoken)
                    for symbols in self._spell(arc.word.spoken):
                        yield arc.target, symbols, longer

    def _endings(self, subset: _Subset) -> Iterator[tuple[Parse, Parse]]:
        ends = [
            (path, state, index)
            for (state, left), path in subset.items()
            for index in range(0 if left else len(self._states[state].endings))
        ]
        if len(ends) > 1:
            yield from pairwise(sorted((self._parse(*end) for end in ends), key=lambda p: p.intent))

    def pairs(self) -> Iterator[tuple[Parse, Parse]]:
        queue: list[_Subset] = [{(entry, ()): None for entry in self._automaton.entries}]
        seen = set()
        for subset in queue:
            following: dict[Hashable, _Subset] = {}
            for state, symbols, path in self._moves(subset):
                self._budget.spend(5)
                first = following.setdefault(symbols[0], {}).setdefault((state, symbols[1:]), path)
                if first is not path:
                    yield self._parse(first, state), self._parse(path, state)
            for reached in following.values():
                yield from self._endings(reached)
                # The same positions, reached by equal words and by unequal, are two cases.
                wordings = {path.spoken for path in reached.values() if path}
                if (key := (frozenset(reached), len(wordings) > 1)) not in seen:
                    seen.add(key)
                    queue.append(reached)


def find_conflicts(
    automaton: Automaton, spell: Callable[[str], list[Symbols]]
) -> Iterator[tuple[Parse, Parse]]:
    """Pairs in the grammar's order, short ones first. May end by raising OutOfSteps."""
    for first, second in _Search(automaton, spell).pairs():
        if (first.intent, first.slots) != (second.intent, second.slots):
            yield first, second


def difference(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    """What is left of two sentences without the words that both begin or end with."""
    shortest = min(len(first), len(second)) - 1
    begin = next((n for n in range(shortest) if first[n] != second[n]), shortest)
    end = next((n for n in range(shortest - begin) if first[~n] != second[~n]), shortest - begin)
    return first[begin : len(first) - end], second[begin : len(second) - end]
