"""Puts a language model, as states with back-off arcs, in place of each <DICTATION>."""

import math
from collections.abc import Mapping
from dataclasses import replace

from ..grammar.automaton import DICTATION, Action, Arc, Automaton, Ending, Intent, State, Word
from .ngrams import BEGIN, END, LanguageModel, Ngram

LANGUAGE_WEIGHT = 1.5  # against the sounds' costs, which count the same evidence several times


def free_speech() -> Automaton:
    """The grammar `public <dictation> = <DICTATION>;`."""
    states = [State([Arc(Word(DICTATION, ""), 1)]), State(endings=[Ending(0)])]
    return Automaton(states, 0, None, [Intent("dictation")])


def takes_dictation(automaton: Automaton) -> bool:
    return any(_is_dictation(arc) for state in automaton.states for arc in state.arcs)


def splice(
    automaton: Automaton, model: LanguageModel, spellings: Mapping[str, str]
) -> tuple[Automaton, set[int]]:
    """The new automaton, and its states at which a free word may come."""
    states = [replace(state, arcs=list(state.arcs)) for state in automaton.states]
    free = set()
    entries: dict[tuple[int, tuple[Action, ...]], int] = {}
    for number, state in enumerate(automaton.states):
        for index, arc in enumerate(state.arcs):
            if arc.word and _is_dictation(arc):
                use = (arc.target, arc.word.actions)
                if use not in entries:
                    entries[use] = len(states)
                    states += _states(model, spellings, len(states), *use)
                states[number].arcs[index] = Arc(None, entries[use], arc.cost)
                free.add(number)
    free.update(range(len(automaton.states), len(states)))
    return replace(automaton, states=states), free


def _is_dictation(arc: Arc) -> bool:
    return arc.word is not None and arc.word.spoken == DICTATION


def _states(
    model: LanguageModel,
    spellings: Mapping[str, str],
    first: int,
    onward: int,
    actions: tuple[Action, ...],
) -> list[State]:
    """A state for each history, numbered from `first`. One word at least leads to `onward`."""
    histories = list(dict.fromkeys([(BEGIN,), *model.followers]))
    numbers = {history: first + index for index, history in enumerate(histories)}
    any_word = first + len(histories)  # the empty history, without its way out

    def state_after(words: Ngram) -> int:
        return next(numbers[words[at:]] for at in range(len(words) + 1) if words[at:] in numbers)

    def word_arcs(history: Ngram) -> list[Arc]:
        return [
            Arc(
                Word(word, spellings.get(word, word), actions),
                state_after((*history, word)),
                _cost(model.listed[*history, word]),
            )
            for word in model.followers.get(history, [])
            if word != END
        ]

    states = []
    for history in histories:
        arcs = word_arcs(history) if history else [Arc(None, any_word)]
        if history:
            shorter = any_word if history == (BEGIN,) else state_after(history[1:])
            arcs.append(Arc(None, shorter, _cost(model.backoff.get(history, 1))))
        if (*history, END) in model.listed and history != (BEGIN,):
            arcs.append(Arc(None, onward, _cost(model.listed[*history, END])))
        states.append(State(arcs))
    return [*states, State(word_arcs(()))]


def _cost(probability: float) -> float:
    return -LANGUAGE_WEIGHT * math.log(probability)
