"""What `harklet check` says of words that a model may take for each other."""

from functools import cached_property

from harklet_host.compiler.grammar.automaton import Arc, Automaton
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.refusals.asides import is_number
from harklet_host.compiler.refusals.competitors import Competitors
from harklet_host.compiler.refusals.run_together import (
    FILLERS,
    Neighbour,
    meaning_of,
    plain_words,
    run_together,
)
from harklet_host.compiler.refusals.sounds import Sounds
from harklet_host.model.acoustic import Model

_ALIKE = 1.05  # a distance: about one phone
_HESITATIONS = [filler for filler in FILLERS if filler[0] == "um"]


class Hazards:
    """Only words that decide a meaning count."""

    def __init__(self, automaton: Automaton, model: Model) -> None:
        self._automaton, self._model = automaton, model
        self._pronouncer = Pronouncer(automaton.respellings, model.units)
        self._sounds = Sounds.of(model)

    @cached_property
    def _deciding(self) -> list[int]:
        automaton = self._automaton
        decisive = find_decisive_words(automaton.states, before_any_gate(automaton), ())
        return list(dict.fromkeys(number for number, _ in decisive))

    def run_together(self) -> list[str]:
        """A warning for each pair of words that a filler or a neighbour turns into each other."""
        states = self._automaton.states
        found: dict[tuple[str, str], str] = {}
        into: dict[int, list[Arc]] = {number: [] for number in self._deciding}
        for arc in (arc for state in states for arc in state.arcs if arc.target in into):
            into[arc.target].append(arc)
        for number, previous in into.items():
            arcs = states[number].arcs
            before = FILLERS + self._edges(previous, (slice(-1, None), slice(-2, None)))
            following = [
                arc for own in dict.fromkeys(a.target for a in arcs) for arc in states[own].arcs
            ]
            after = self._edges(following, (slice(1), slice(2)))
            for word, said, heard, phones in run_together(
                arcs, before, after, self._pronouncer, self._sounds
            ):
                assert said.word and heard.word
                short, long = said.word.spoken, heard.word.spoken
                is_first = phones[:2] == self._pronouncer(short)[0][0][:2]
                if is_number(said.word) and is_number(heard.word):  # nobody can reword those
                    continue
                if not is_first or word in {
                    w.spoken for _, w in plain_words(states[said.target].arcs)
                }:
                    pair = f"{short} {word}" if is_first else f"{word} {short}"
                    found.setdefault(
                        (short, long), f'"{pair}" sounds like "{long}", which means something else'
                    )
        return list(found.values())

    def stifled(self) -> list[str]:
        """A warning for each word of a <CAREFUL> intent that can seldom beat a filler clearly."""
        automaton = self._automaton
        found: dict[str, str] = {}
        if not any(intent.careful for intent in automaton.intents):
            return []
        competitors = Competitors(automaton, self._model)
        for number, state in enumerate(automaton.states):
            arcs = state.arcs + competitors.arcs(number, few=True)
            found_here = run_together(arcs, _HESITATIONS, (), self._pronouncer, self._sounds)
            for word, said, heard, _ in found_here:
                if said.word and heard.word and heard.target in competitors.to_careful:
                    found.setdefault(heard.word.spoken, f"{word} {said.word.spoken}")
        return [
            f'"{word}" is <CAREFUL> and sounds like "{pair}", so it will mostly be rejected'
            for word, pair in found.items()
        ]

    def alike(self) -> list[tuple[float, str, str]]:
        """Pairs of words in one place, with their distance, the nearest first."""
        found = {}
        for number in self._deciding:
            words = plain_words(self._automaton.states[number].arcs)
            ways = [self._pronouncer(word.spoken)[0][0] for _, word in words]
            for at, (arc, word) in enumerate(words):
                distances = self._sounds.distances(ways[at], ways[:at])
                for (other_arc, other), far in zip(words, distances, strict=False):
                    differs = meaning_of(arc, word) != meaning_of(other_arc, other)
                    if differs and 0 < far <= _ALIKE and not (is_number(word) and is_number(other)):
                        found[min(word.spoken, other.spoken), max(word.spoken, other.spoken)] = far
        return sorted((far, *pair) for pair, far in found.items())

    def _edges(self, arcs: list[Arc], parts: tuple[slice, slice]) -> list[Neighbour]:
        words = dict.fromkeys(word.spoken for _, word in plain_words(arcs))
        return [(word, self._pronouncer(word)[0][0][part]) for word in words for part in parts]
