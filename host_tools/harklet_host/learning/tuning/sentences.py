"""Random sentences of a grammar, drawn so that every intent and every word is well covered."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from harklet import meaning
from harklet_host.compiler.grammar.automaton import (
    DICTATION,
    Arc,
    Automaton,
    Ending,
    is_placeholder,
)
from harklet_host.compiler.grammar.digraph import reachable
from harklet_host.compiler.grammar.walks import pick
from harklet_host.learning.bank.texts import Draw

_LONG = 25  # arcs, after which a walk takes the shortest way
_AMID_TALK = 0.6  # the chance of other words, at each place that allows them


class Sentence(NamedTuple):
    """`slots` is None where they hold free words."""

    spoken: list[str]
    intent: int
    slots: dict[str, Any] | None


class Sentences:
    """`talk` draws the words around a keyword, and `dictated` those of a <DICTATION>."""

    def __init__(self, automaton: Automaton, talk: Draw, dictated: Draw) -> None:
        self._automaton, self._talk, self._dictated = automaton, talk, dictated
        states = automaton.states
        # Arcs are grouped by the two states that they join. A walk first chooses among the groups,
        # so that an optional list is left out as often as an optional word.
        self._after: list[dict[int, list[Arc]]] = [defaultdict(list) for _ in states]
        self._before: list[list[int]] = [[] for _ in states]
        by_word: dict[str, list[tuple[int, Arc]]] = defaultdict(list)
        self._endings: list[list[tuple[int, Ending]]] = [[] for _ in automaton.intents]
        for number, state in enumerate(states):
            for arc in state.arcs:
                self._after[number][arc.target].append(arc)
                if arc.word:
                    by_word[arc.word.spoken].append((number, arc))
            for target in self._after[number]:
                self._before[target].append(number)
            for ending in state.endings:
                self._endings[ending.intent].append((number, ending))
        self._uses = list(by_word.values())
        ends = [number for number, state in enumerate(states) if state.endings]
        self._toward_start = reachable(automaton.entries, self._after.__getitem__)
        self._toward_end = reachable(ends, self._before.__getitem__)

    def __call__(self, rng: np.random.Generator) -> Sentence:
        """Half are of a random intent, and half hold a random word."""
        if rng.random() < 0.5:
            return self.of_intent(int(rng.random() * len(self._endings)), rng)
        return self._said(*self._through_a_word(rng), rng)

    def bare(self, rng: np.random.Generator) -> list[str]:
        """A sentence's words, with no talk around them."""
        return [word for arc in self._through_a_word(rng)[0] for word in self._spoken(arc, rng)]

    def of_intent(self, intent: int, rng: np.random.Generator) -> Sentence:
        state, ending = pick(self._endings[intent], rng)
        return self._said(self._to(state, rng), ending, rng)

    def _through_a_word(self, rng: np.random.Generator) -> tuple[list[Arc], Ending]:
        source, arc = pick(pick(self._uses, rng), rng)
        onward, ending = self._from(arc.target, rng)
        return [*self._to(source, rng), arc, *onward], ending

    def _spoken(self, arc: Arc, rng: np.random.Generator) -> Sequence[str]:
        spoken = arc.word.spoken if arc.word else ""
        if spoken == DICTATION:
            return self._dictated(rng)
        return self._talk(rng)[:2] if is_placeholder(spoken) else spoken.split()

    def _to(self, state: int, rng: np.random.Generator) -> list[Arc]:
        arcs: list[Arc] = []
        while (source := self._toward_start[state]) != state:
            source = pick(self._before[state], rng) if len(arcs) < _LONG else source
            arcs.append(pick(self._after[source][state], rng))
            state = source
        return arcs[::-1]

    def _from(self, state: int, rng: np.random.Generator) -> tuple[list[Arc], Ending]:
        arcs: list[Arc] = []
        while True:
            endings = self._automaton.states[state].endings
            ways: list[int | None] = [*self._after[state], *[None] * bool(endings)]
            shortest = None if endings else self._toward_end[state]
            if (target := pick(ways, rng) if len(arcs) < _LONG else shortest) is None:
                return arcs, pick(endings, rng)
            arcs.append(pick(self._after[state][target], rng))
            state = target

    def _said(self, arcs: list[Arc], ending: Ending, rng: np.random.Generator) -> Sentence:
        automaton = self._automaton
        spoken: list[str] = []
        labels: list[Sequence[Any]] = []
        free = any(arc.word and is_placeholder(arc.word.spoken) for arc in arcs)
        for arc in arcs:
            spoken += self._spoken(arc, rng)
            if arc.word:
                labels.append((arc.word.text, arc.word.actions))
            if automaton.states[arc.target].garbage and rng.random() < _AMID_TALK:
                spoken += self._talk(rng)
        intent = automaton.intents[ending.intent]
        if self._is_keyword(arcs) and not intent.wake and rng.random() < _AMID_TALK:
            spoken[:0] = self._talk(rng)
        if ending.open_ended and rng.random() < _AMID_TALK:
            spoken += self._talk(rng)
        lists = automaton.list_slots.get(intent.name, ())
        _, slots = meaning.read([*labels, ("", ending.actions)], lists)
        return Sentence(spoken, ending.intent, None if free else slots)

    def _is_keyword(self, arcs: list[Arc]) -> bool:
        anywhere = self._automaton.anywhere
        return anywhere is not None and arcs[0] in self._after[anywhere].get(arcs[0].target, ())
