"""Adds decoys: competing paths that skip a word. The firmware rejects a sentence that takes one.

The search must explain the sound by some sentence. With no decoy, "the fan" is heard as "stop the
fan", with "stop" inserted in a breath, and "add to the list" gets the item easiest to insert.
"""

from collections import Counter
from dataclasses import replace

from harklet_host.compiler.grammar.automaton import DECOY, DICTATION, Arc, Automaton, State, Word
from harklet_host.compiler.graph.decisive_words import before_any_gate, find_decisive_words
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.model.units import Units

_COST = 3.0  # nats above the costliest true word, so that one which is only faint still wins
_COST_PAST_DICTATION = 2.0  # so that with an "uh" it beats the item "a"
_MAX_PHONES = 3  # a longer word can seldom be inserted without the confidence showing it
_MAX_DECOYS = 12  # from one state, or a list of full names would double


def with_decoys(automaton: Automaton, units: Units) -> Automaton:
    """Past each <DICTATION>, and each short word that decides the meaning.

    A keyword's first word gets none: its second would then be heard all day.
    """
    decisive = find_decisive_words(automaton.states, before_any_gate(automaton), ())
    pronouncer = Pronouncer(automaton.respellings, units)

    def is_easily_inserted(number: int, word: Word) -> bool:
        return word.spoken == DICTATION or (
            (number, word) in decisive
            and any(len(phones) <= _MAX_PHONES for phones, _ in pronouncer.numbered(word.spoken))
        )

    states = list(automaton.states)
    for number, state in enumerate(states):
        if number != automaton.anywhere and not state.garbage:
            skipped = Counter(
                arc.target
                for arc in state.arcs
                if arc.word and states[arc.target].arcs and is_easily_inserted(number, arc.word)
            )
            if skipped:
                more = _decoys(state, skipped, automaton.states)
                states[number] = replace(state, arcs=state.arcs + more)
    return replace(automaton, states=states)


def _decoys(state: State, targets: Counter[int], states: list[State]) -> list[Arc]:
    """The commonest words that follow those `targets`, other than the state's own."""
    own = {arc.word.spoken for arc in state.arcs if arc.word}
    cost = (_COST_PAST_DICTATION if DICTATION in own else _COST) + max(a.cost for a in state.arcs)
    own.add(DICTATION)
    found: Counter[Arc] = Counter()
    for target, count in targets.most_common(_MAX_DECOYS):
        for arc in states[target].arcs[:_MAX_DECOYS]:
            if arc.word and arc.word.spoken not in own:
                found[Arc(replace(arc.word, actions=DECOY), arc.target, cost + arc.cost)] += count
    return [arc for arc, _ in found.most_common(_MAX_DECOYS)]
