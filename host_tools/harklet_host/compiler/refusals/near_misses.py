"""Draws sentences that are one word from a grammar's, to train against, calibrate and measure."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from harklet_host.compiler.grammar.automaton import Arc, Automaton, is_placeholder
from harklet_host.compiler.grammar.walks import FreeWords, pick, random_path, spoken_on
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon.word_lists import CORRECTIONS, NEGATIONS
from harklet_host.compiler.refusals import competitors
from harklet_host.compiler.refusals.asides import asides_of
from harklet_host.compiler.refusals.sounds import SAME_SOUND, Sounds
from harklet_host.model.acoustic import Model

NEGATED, CORRECTED, LEFT_OUT, UNFORESEEN = "negated", "corrected", "left out", "unforeseen"
KINDS = (*competitors.KINDS, NEGATED, CORRECTED, LEFT_OUT, UNFORESEEN)
_TIMES = 4  # as many competitors as a graph holds
_NEAREST = 150  # common words, of which an unforeseen one is any
_UNFORESEEN_SHARE = 0.4  # of the sentences that can have one
_TRIES = 50


class NearMiss(NamedTuple):
    """`words` are spoken words. They are no sentence of the grammar, and `true` is."""

    kind: str
    words: list[str]
    true: list[str]
    intent: int


class NearMisses:
    """`free_words` fills a <DICTATION> or a <LIST>."""

    def __init__(
        self, automaton: Automaton, model: Model, free_words: FreeWords = lambda rng: ["something"]
    ) -> None:
        self._automaton, self._free_words = automaton, free_words
        found = competitors.Competitors(automaton, model)
        self._competitors = cache(lambda number: found.at(number, _TIMES))
        self._decisive = find_decisive_words(automaton.states, before_any_gate(automaton), ())
        self._sounds, self._pronouncer = (
            Sounds.of(model),
            Pronouncer(automaton.respellings, model.units),
        )
        self._asides = [{aside.word.spoken for aside in own} for own in asides_of(automaton)]

    def draw(self, rng: np.random.Generator, kinds: Collection[str] = KINDS) -> NearMiss | None:
        """Of a random sentence, and one of the `kinds` that it has, if any sentence has."""
        states = self._automaton.states
        for _ in range(_TRIES):
            path = list(random_path(self._automaton, rng))
            said = [" ".join(spoken_on(arc, rng, self._free_words)) for _, arc in path]
            changes = self._changes(path, rng)
            if possible := [kind for kind in kinds if changes[kind]]:
                is_unforeseen = UNFORESEEN in possible and rng.random() < _UNFORESEEN_SHARE
                kind = UNFORESEEN if is_unforeseen else pick(possible, rng)
                first, end, new = pick(changes[kind], rng)
                words = " ".join([*said[:first], new, *said[end:]]).split()
                if words and not self._is_sentence(words):
                    intent = states[path[-1][1].target].endings[0].intent
                    return NearMiss(kind, words, " ".join(said).split(), intent)
        return None

    def _changes(
        self, path: list[tuple[int, Arc]], rng: np.random.Generator
    ) -> dict[str, list[tuple[int, int, str]]]:
        """By kind: the arcs from a first to an end, and what is said in their place."""
        changes: dict[str, list[tuple[int, int, str]]] = {kind: [] for kind in KINDS}
        for place, (number, arc) in enumerate(path):
            for kind, word, beside in self._competitors(number):
                if beside.target == arc.target:
                    changes[kind].append((place, place + 1, word))
            if arc.word and (number, arc.word) in self._decisive:
                changes[LEFT_OUT].append((place, place + 1, ""))
                if not is_placeholder(arc.word.spoken):
                    changes[UNFORESEEN].append((place, place + 1, self._near(arc.word.spoken, rng)))
        first, last, end = self._asides[path[0][0]], self._asides[path[-1][1].target], len(path)
        changes[NEGATED] = [(0, 0, word) for word in NEGATIONS if word in first]
        changes[CORRECTED] = [(end, end, word) for word in CORRECTIONS if word in last]
        return changes

    def _near(self, word: str, rng: np.random.Generator) -> str:
        """A common word that sounds somewhat like it."""
        ranked = self._sounds.nearest_common(self._pronouncer(word)[0][0], _NEAREST)
        return pick([other for far, other in ranked if far >= SAME_SOUND] or [word], rng)

    def _is_sentence(self, words: list[str]) -> bool:
        """Garbage and free words take any word."""
        states = self._automaton.states
        reached = list(self._automaton.entries)
        for word in [*words, None]:
            for number in reached:  # grows
                reached += {a.target for a in states[number].arcs if not a.word} - set(reached)
            if word is None:
                break
            following = {
                n for n in reached if states[n].garbage or n == self._automaton.anywhere
            } | {n for n in reached if any(ending.open_ended for ending in states[n].endings)}
            for number, arc in ((n, arc) for n in reached for arc in states[n].arcs):
                if arc.word and is_placeholder(arc.word.spoken):
                    following |= {number, arc.target}
                elif arc.word and arc.word.spoken == word:
                    following.add(arc.target)
            reached = list(following)
        return any(states[number].endings for number in reached)
