"""Random sentences to splice."""

from collections.abc import Callable, Sequence

import numpy as np

from harklet_host.compiler.grammar.automaton import Automaton, is_placeholder
from harklet_host.errors import HarkletError
from harklet_host.learning.bank.passages import Passage, performed
from harklet_host.learning.bank.splicing import Splicer

Draw = Callable[[np.random.Generator], Sequence[str]]

_TRIES = 200
# Each piece was cut from running speech. A sentence is said at about that pace, but a word alone
# takes far longer: the least and most times as long, for these many steps of speech.
_STEPS, _SHORTEST, _LONGEST = (10, 25, 60), (1.05, 0.85, 0.78), (1.75, 1.45, 1.35)


def walk(automaton: Automaton, rng: np.random.Generator, free_words: Draw) -> list[str]:
    """A sentence's spoken words, by an even choice at each state.

    `free_words` fills dictation and lists.
    """
    words: list[str] = []
    state = automaton.states[automaton.entries[int(rng.random() * len(automaton.entries))]]
    while (way := int(rng.random() * (len(state.arcs) + bool(state.endings)))) < len(state.arcs):
        arc = state.arcs[way]
        if arc.word:
            spoken = arc.word.spoken
            words += free_words(rng) if is_placeholder(spoken) else spoken.split()
        state = automaton.states[arc.target]
    return words


def speaker_of(draw: Draw, splicer: Splicer) -> Callable[[np.random.Generator], Passage]:
    def speak(rng: np.random.Generator) -> Passage:
        for _ in range(_TRIES):
            if passage := splicer.say(draw(rng), rng):
                break
        else:
            raise HarkletError("the speech lacks the sounds of the sentences to splice; add more")
        steps = np.count_nonzero(passage.states)
        least, most = (np.interp(steps, _STEPS, own) for own in (_SHORTEST, _LONGEST))
        return performed(passage, rng.uniform(least, most), rng)

    return speak
