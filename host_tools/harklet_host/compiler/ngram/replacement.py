"""FST replacement: a language model, with back-off arcs, takes the place of each <DICTATION>."""

import math
from collections.abc import Mapping
from dataclasses import replace

from harklet_host.compiler.grammar.automaton import (
    DICTATION,
    Action,
    Arc,
    Automaton,
    Ending,
    Intent,
    State,
    Word,
)
from harklet_host.compiler.ngram.backoff import BEGIN, END, LanguageModel, Ngram

# Language model weights: acoustic costs count the same evidence several times, so these match them.
# In a command they weigh less, since there they also count against hearing no command at all.
LM_WEIGHT_ALONE = 3.0
LM_WEIGHT_IN_COMMAND = 1.5
# In nats. The word insertion bonuses are for each unit of weight,
# which would otherwise favour few, short words.
WORD_BONUS = 0.4
LETTER_BONUS = 0.22
MAX_ENDING_COST = 5.5  # a speaker may stop anywhere, and the decoder drops an ending 6 behind
MAX_WORD_COST = 16.0  # or a rare word would fall out of the beam before it is heard


def free_speech() -> Automaton:
    """The grammar `public <dictation> = <DICTATION>;`."""
    states = [State([Arc(Word(DICTATION, ""), 1)]), State(endings=[Ending(0)])]
    return Automaton(states, 0, None, [Intent("dictation")])


def takes_dictation(automaton: Automaton) -> bool:
    return any(_is_dictation(arc) for state in automaton.states for arc in state.arcs)


def replace_dictation(
    automaton: Automaton, model: LanguageModel, spellings: Mapping[str, str], weight: float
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
                    states += _states(model, spellings, weight, len(states), *use)
                states[number].arcs[index] = Arc(None, entries[use], arc.cost)
                free.add(number)
    free.update(range(len(automaton.states), len(states)))
    return replace(automaton, states=states), free


def _word_cost(word: str, probability: float, weight: float) -> float:
    bonus = WORD_BONUS + LETTER_BONUS * len(word)
    return min(weight * max(-math.log(probability) - bonus, 0), MAX_WORD_COST)


def _is_dictation(arc: Arc) -> bool:
    return arc.word is not None and arc.word.spoken == DICTATION


def _states(
    model: LanguageModel,
    spellings: Mapping[str, str],
    weight: float,
    first: int,
    onward: int,
    actions: tuple[Action, ...],
) -> list[State]:
    """A state for each history, numbered from `first`. One word at least leads to `onward`."""
    histories = list(dict.fromkeys([(BEGIN,), *model.successors]))
    numbers = {history: first + index for index, history in enumerate(histories)}
    any_word = first + len(histories)  # the empty history, without its way out

    def cost(probability: float) -> float:
        return -weight * math.log(probability)

    def state_after(words: Ngram) -> int:
        return next(numbers[words[at:]] for at in range(len(words) + 1) if words[at:] in numbers)

    def word_arcs(history: Ngram) -> list[Arc]:
        return [
            Arc(
                Word(word, spellings.get(word, word), actions),
                state_after((*history, word)),
                _word_cost(word, model.listed[*history, word], weight),
            )
            for word in model.successors.get(history, [])
            if word != END
        ]

    states = []
    endings = model.probabilities([(*history, END) for history in histories])
    for history, ending in zip(histories, endings, strict=True):
        arcs = word_arcs(history) if history else [Arc(None, any_word)]
        if history:
            shorter = state_after(history[1:])
            shorter = any_word if shorter == numbers[()] else shorter
            arcs.append(Arc(None, shorter, cost(model.backoff.get(history, 1))))
        if history != (BEGIN,):
            arcs.append(Arc(None, onward, min(cost(ending), MAX_ENDING_COST)))
        states.append(State(arcs))
    return [*states, State(word_arcs(()))]
