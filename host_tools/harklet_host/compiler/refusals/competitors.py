"""Finds the words that people say in place of a grammar's own, and that would pass for them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import (
    Arc,
    Automaton,
    Word,
    is_placeholder,
    predecessors,
    refusing,
)
from harklet_host.compiler.grammar.digraph import reachable
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon import Phones, relations
from harklet_host.compiler.lexicon.word_lists import AMOUNTS, ARTICLES, FILLERS
from harklet_host.compiler.refusals.asides import is_number
from harklet_host.compiler.refusals.run_together import FILLERS as RUNNING_FILLERS
from harklet_host.compiler.refusals.run_together import run_together
from harklet_host.compiler.refusals.sounds import SAME_SOUND, Sounds
from harklet_host.model.acoustic import Model

OPPOSITE, OUT_OF_RANGE, SAME_CLASS, ANTONYM, SOUND_ALIKE = KINDS = (
    "opposite",
    "out of range",
    "same class",
    "antonym",
    "sound-alike",
)
# In nats above the true word, by how seldom each is said; and on the way to a <CAREFUL> intent.
_COSTS = {
    OPPOSITE: (3.0, 2.0),
    OUT_OF_RANGE: (1.0, 0.5),
    SAME_CLASS: (4.5, 1.5),
    ANTONYM: (12.0, 8.0),
    SOUND_ALIKE: (15.0, 10.0),
}
_FILLER_COSTS = 4.0, 1.5
_FOR_A_WORD = {
    OPPOSITE: 4,
    OUT_OF_RANGE: 99,
    SAME_CLASS: 3,
    ANTONYM: 2,
    SOUND_ALIKE: 1,
}  # the nearest
_FOR_A_STATE = {OPPOSITE: 16, OUT_OF_RANGE: 99, SAME_CLASS: 10, ANTONYM: 1, SOUND_ALIKE: 2}
_MOST_WORDS = 100  # of a state. A longer list is its own competition
# The verifier needs no help with a word that is further than this, and this for each phone.
_FURTHEST = {
    OPPOSITE: (2.5, 0.3),
    OUT_OF_RANGE: (9, 0),
    SAME_CLASS: (1.6, 0.35),
    ANTONYM: (1.5, 0.3),
    SOUND_ALIKE: (0.2, 0.25),
}
_RELATIONS = {
    OPPOSITE: relations.opposites,
    SAME_CLASS: relations.same_class,
    ANTONYM: relations.antonyms,
}
_MOST_SUBSETS = 50_000


class Competitor(NamedTuple):
    kind: str
    word: str
    beside: Arc  # of the true word that it is nearest to


class Competitors:
    def __init__(self, automaton: Automaton, model: Model) -> None:
        self._states = states = automaton.states
        self._anywhere = automaton.anywhere
        self._sounds = Sounds.of(model)
        self._pronouncer = Pronouncer(automaton.respellings, model.units)
        self._decisive = find_decisive_words(states, before_any_gate(automaton), ())
        self._allowed = _allowed_words(automaton)
        self._after_tens = {
            arc.target for s in states for arc in s.arcs if _spoken(arc) in relations.TENS
        }
        self._after_numbers = {arc.target for s in states for arc in s.arcs if is_number(arc.word)}
        sources = predecessors(states)

        def leading_to(wanted: list[bool]) -> set[int]:
            ends = [n for n, s in enumerate(states) if any(wanted[e.intent] for e in s.endings)]
            return set(reachable(ends, sources.__getitem__))

        self._to_commands = leading_to([not intent.wake for intent in automaton.intents])
        self.to_careful = leading_to([intent.careful for intent in automaton.intents])
        self._phones = cache(self._usual_phones)
        self._ranked = cache(self._rank)

    def arcs(self, number: int, few: bool) -> list[Arc]:
        """The refusing arcs of that state."""
        arcs, states = [], self._states
        tens = [arc for arc in states[number].arcs if _spoken(arc) in relations.TENS]
        for kind, word, beside in self.at(number):
            if tens and word in relations.TENS:  # so that a unit may follow it
                beside = max(tens, key=lambda arc: len(states[arc.target].arcs))
            cost = _COSTS[kind][beside.target in self.to_careful]
            if kind == OPPOSITE or not few:
                arcs.append(Arc(refusing(word), beside.target, beside.cost + cost))
        return arcs

    def after_fillers(
        self, number: int, arcs: list[Arc], respellings: dict[str, list[Phones]]
    ) -> list[Arc]:
        """A filler that would make a word another becomes part of it, and so of `respellings`."""
        added: dict[Arc, None] = {}
        found = run_together(arcs, RUNNING_FILLERS, (), self._pronouncer, self._sounds)
        for filler, said, heard, phones in () if number == self._anywhere else found:
            assert said.word
            word = replace(said.word, spoken=f"{filler} {said.word.spoken}")
            respellings[word.spoken] = list(
                dict.fromkeys([*respellings.get(word.spoken, []), phones])
            )
            cost = _FILLER_COSTS[heard.target in self.to_careful]
            added[Arc(word, said.target, heard.cost + cost)] = None
        return list(added)

    def at(self, number: int, times: int = 1) -> list[Competitor]:
        """The nearest of each kind: `times` as many as a graph has room for."""
        arcs = [
            (arc, arc.word)
            for arc in self._states[number].arcs
            if arc.word and arc.target in self._to_commands and not is_placeholder(arc.word.spoken)
        ]
        if len(arcs) > _MOST_WORDS:
            arcs = [(arc, word) for arc, word in arcs if relations.opposites(word.spoken)]
        allowed, found = self._allowed[number], []
        for arc, word in arcs[:_MOST_WORDS]:
            for kind in self._kinds(number, arc, word, len(arcs)):
                if not (ranked := self._ranked(kind, word.spoken, number in self._after_tens)):
                    continue
                least, per_phone = _FURTHEST[kind]
                furthest = times * (least + per_phone * len(self._phones(word.spoken)))
                others = [
                    own for own in ranked if own[0] <= furthest and not _is_among(own[1], allowed)
                ]
                found += [
                    (KINDS.index(kind), far, Competitor(kind, other, arc))
                    for far, other in others[: _FOR_A_WORD[kind] * times]
                ]
        taken = {way for _, word in arcs[:_MOST_WORDS] for way in lexicon.known(word.spoken)}
        room, kept = {kind: most * times for kind, most in _FOR_A_STATE.items()}, []
        for *_, competitor in sorted(found, key=lambda each: each[:2]):
            ways = lexicon.known(competitor.word) or lexicon.pronounce(competitor.word)
            if room[competitor.kind] and taken.isdisjoint(ways):
                room[competitor.kind] -= 1
                taken.update(ways)
                kept.append(competitor)
        return kept

    def _kinds(self, number: int, arc: Arc, word: Word, siblings: int) -> Iterator[str]:
        yield OPPOSITE
        if number == self._anywhere:  # whose words would be listened for all day
            return
        if is_number(word):
            if not self._is_digit_of_many(number, arc):
                yield OUT_OF_RANGE
            return
        yield from (SAME_CLASS, ANTONYM)
        decides = (number, word) in self._decisive or arc.target in self.to_careful
        if decides and word.spoken not in ARTICLES and siblings < _MOST_WORDS // 4:
            yield SOUND_ALIKE

    def _is_digit_of_many(self, number: int, arc: Arc) -> bool:
        goes_on = any(is_number(own.word) for own in self._states[arc.target].arcs)
        is_digit = "ten" not in self._allowed[number] and number not in self._after_tens
        return (
            is_digit
            and self._allowed[number] >= {*relations.UNITS}
            and (goes_on or number in self._after_numbers)
        )

    def _usual_phones(self, word: str) -> Phones:
        return self._pronouncer(word)[0][0]

    def _rank(self, kind: str, word: str, after_tens: bool) -> list[tuple[float, str]]:
        if kind == SOUND_ALIKE:
            ranked = self._sounds.nearest_common(self._phones(word))
            return [(far, other) for far, other in ranked if far >= SAME_SOUND]
        if kind == OUT_OF_RANGE:
            is_whole = word in relations.NUMBERS and not after_tens
            others = [*relations.NUMBERS, *AMOUNTS] if is_whole else []
            others += relations.UNITS if word in relations.UNITS and after_tens else []
        else:
            others = _RELATIONS[kind](word)
        if not others:
            return []
        ways = [self._phones(other) for other in others]
        return sorted(zip(self._sounds.distances(self._phones(word), ways), others, strict=True))


def _spoken(arc: Arc) -> str:
    return arc.word.spoken if arc.word else ""


def _is_among(word: str, words: set[str]) -> bool:
    """Also as a singular or a plural, which means the same, or as a filler."""
    return word in FILLERS or not words.isdisjoint((word, word + "s", word.removesuffix("s")))


def _allowed_words(automaton: Automaton) -> list[set[str]]:
    """For each state, what may come next: also from others that the same words lead to."""
    states = automaton.states
    allowed = [set(map(_spoken, state.arcs)) for state in states]
    subsets = [frozenset(automaton.entries)]
    seen = set(subsets)
    for subset in subsets:  # grows
        closure = reachable(subset, lambda n: (a.target for a in states[n].arcs if not a.word))
        targets: dict[str, set[int]] = {}
        for arc in (arc for number in closure for arc in states[number].arcs if arc.word):
            targets.setdefault(_spoken(arc), set()).add(arc.target)
        for number in closure if len(closure) > 1 else ():
            allowed[number].update(targets)
        if len(subsets) < _MOST_SUBSETS:
            fresh = [
                own for own in dict.fromkeys(map(frozenset, targets.values())) if own not in seen
            ]
            seen.update(fresh)
            subsets += fresh
    return allowed
