"""Writes lists' names into an automaton, so that a typed sentence can be matched against it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import LIST, Arc, Automaton, State, Word


def with_names_written_out(automaton: Automaton, lists: Mapping[str, Sequence[str]]) -> Automaton:
    """As on a board, a name's last word gives all of its text."""
    states = [replace(state, arcs=[]) for state in automaton.states]

    def new_state() -> int:
        states.append(State())
        return len(states) - 1

    def add(name: str, source: int, arc: Arc, word: Word) -> None:
        tokens = [ways for ways in map(lexicon.readings, name.split()) if ways[0]]
        for number, ways in enumerate(tokens, 1):
            is_last = number == len(tokens)
            target = arc.target if is_last else new_state()
            for *first, last in ways:
                at = source
                for spoken in first:
                    states[at].arcs.append(Arc(Word(spoken, ""), at := new_state()))
                own = Word(last, name, word.actions) if is_last else Word(last, "")
                states[at].arcs.append(Arc(own, target, arc.cost * is_last))
            source = target

    for source, state in enumerate(automaton.states):
        for arc in state.arcs:
            if arc.word and arc.word.spoken.startswith(LIST):
                for name in lists.get(arc.word.spoken[len(LIST) : -1], ()):
                    add(name, source, arc, arc.word)
            else:
                states[source].arcs.append(arc)
    return replace(automaton, states=states)
