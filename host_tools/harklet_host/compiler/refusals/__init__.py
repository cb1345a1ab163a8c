"""Refusing paths: what else people say. The firmware rejects a sentence that takes one.

The search must explain the sound by some sentence. If it knows only the grammar, it hears "turn
down the light" as "turn on the light", and the verifier has one poor word to go by.
"""

from dataclasses import replace

from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.refusals.asides import asides_of
from harklet_host.compiler.refusals.competitors import Competitors
from harklet_host.compiler.refusals.left_out import skipping_arcs
from harklet_host.model.acoustic import Model


def with_refusals(automaton: Automaton, model: Model, few: bool = False) -> Automaton:
    """With `few`, where room is short, the only competing words are opposites."""
    states = [replace(state, arcs=list(state.arcs)) for state in automaton.states]
    respellings = dict(automaton.respellings)
    if not model.is_classic:
        competitors = Competitors(automaton, model)
        for number, asides in enumerate(asides_of(automaton)):
            state = states[number]
            state.asides = asides
            state.arcs += competitors.arcs(number, few)
            state.arcs += competitors.after_fillers(number, state.arcs, respellings)
    for number, arcs in skipping_arcs(automaton, model.units):
        states[number].arcs += arcs
    return replace(automaton, states=states, respellings=respellings)
