"""Makes the losing meaning of a sentence cost a little more, so that no search order chooses it."""

from collections.abc import Iterable
from dataclasses import replace

from harklet.meaning import NEXT
from harklet.table.graph_format import NAT
from harklet_host.compiler.grammar.automaton import Automaton, State, Word
from harklet_host.compiler.grammar.conflicts import Parse, Step

_MARGIN = 1 / NAT  # the least cost that a graph can hold


def count_items(words: Iterable[Word]) -> int:
    """How many items of lists these words begin."""
    return sum(action[0] == NEXT for word in words for action in word.actions)


def _cost(states: list[State], parse: Parse) -> float:
    arcs = sum(states[state].arcs[index].cost for state, index in parse.steps)
    return arcs + states[parse.last[0]].endings[parse.last[1]].cost


def _raise_arcs(states: list[State], steps: Iterable[Step]) -> None:
    for state, index in steps:
        arc = states[state].arcs[index]
        states[state].arcs[index] = replace(arc, cost=arc.cost + _MARGIN)


def _divergence(first: Parse, second: Parse) -> Step | None:
    return next((b for a, b in zip(first.steps, second.steps, strict=False) if a != b), None)


def break_ties(automaton: Automaton, ties: list[tuple[Parse, Parse]]) -> None:
    """Within an intent the shorter list wins ("twenty one" is one number), then the earlier
    alternative. Between intents the earlier wins, whatever the weights."""
    states = automaton.states
    within = [(first, second) for first, second in ties if first.intent == second.intent]
    if any(count_items(first.words) != count_items(second.words) for first, second in within):
        arcs = ((n, i, arc) for n, state in enumerate(states) for i, arc in enumerate(state.arcs))
        _raise_arcs(states, [(n, i) for n, i, arc in arcs if arc.word and count_items([arc.word])])
    level = [pair for pair in within if _cost(states, pair[0]) == _cost(states, pair[1])]
    _raise_arcs(states, {step for pair in level if (step := _divergence(*pair))})
    at_endings = [pair for pair in level if not _divergence(*pair)]
    at_endings += [(first, second) for first, second in ties if first.intent != second.intent]
    for first, second in sorted(at_endings, key=lambda pair: pair[0].intent):
        deficit = max(0, _cost(states, first) + _MARGIN - _cost(states, second))
        endings, index = states[second.last[0]].endings, second.last[1]
        endings[index] = replace(endings[index], cost=endings[index].cost + deficit)
