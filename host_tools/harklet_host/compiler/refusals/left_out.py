"""Refusing paths that skip a word.

Without them, "the fan" is heard as "stop the fan", with "stop" inserted in a breath, and "add to
the list" gets the item easiest to insert.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from harklet_host.compiler.grammar.automaton import (
    AFTER_LEFT_OUT,
    DICTATION,
    Arc,
    Automaton,
    State,
    Word,
)
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.model.units import Units

_COST = 3.0  # nats above the costliest true word, so that one which is only faint still wins
_COST_PAST_DICTATION = 2.0  # so that with an "uh" it beats the item "a"
_MAX_PHONES = 3  # a longer word can seldom be inserted without the confidence showing it
_MAX_ARCS = 12  # from one state, or a list of full names would double


def skipping_arcs(automaton: Automaton, units: Units) -> Iterator[tuple[int, list[Arc]]]:
    """For some states: past each <DICTATION>, and each short word that decides the meaning.

    A keyword's first word gets none: its second would then be heard all day.
    """
    decisive = find_decisive_words(automaton.states, before_any_gate(automaton), ())
    pronouncer = Pronouncer(automaton.respellings, units)

    def is_easily_inserted(number: int, word: Word) -> bool:
        return word.spoken == DICTATION or (
            (number, word) in decisive
            and any(len(phones) <= _MAX_PHONES for phones, _ in pronouncer.numbered(word.spoken))
        )

    states = automaton.states
    for number, state in enumerate(states):
        if number != automaton.anywhere and not state.garbage:
            skipped = Counter(
                arc.target
                for arc in state.arcs
                if arc.word and states[arc.target].arcs and is_easily_inserted(number, arc.word)
            )
            if skipped:
                yield number, _past(state, skipped, states)


def _past(state: State, targets: Counter[int], states: list[State]) -> list[Arc]:
    """The commonest words that follow those `targets`, other than the state's own."""
    own = {arc.word.spoken for arc in state.arcs if arc.word}
    cost = (_COST_PAST_DICTATION if DICTATION in own else _COST) + max(a.cost for a in state.arcs)
    own.add(DICTATION)
    found: Counter[Arc] = Counter()
    for target, count in targets.most_common(_MAX_ARCS):
        for arc in states[target].arcs[:_MAX_ARCS]:
            if arc.word and arc.word.spoken not in own:
                word = replace(arc.word, actions=AFTER_LEFT_OUT)
                found[Arc(word, arc.target, cost + arc.cost)] += count
    return [arc for arc, _ in found.most_common(_MAX_ARCS)]
