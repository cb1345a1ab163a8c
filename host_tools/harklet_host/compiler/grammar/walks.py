"""Random walks of an automaton."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from harklet_host.compiler.grammar.automaton import Arc, Automaton, is_placeholder

FreeWords = Callable[[np.random.Generator], Sequence[str]]  # fills dictation and lists
_Item = TypeVar("_Item")


def pick(items: Sequence[_Item], rng: np.random.Generator) -> _Item:
    return items[int(rng.random() * len(items))]


def random_path(automaton: Automaton, rng: np.random.Generator) -> Iterator[tuple[int, Arc]]:
    """A sentence's arcs, each with the state that it leaves, by an even choice at each state."""
    number = pick(automaton.entries, rng)
    while True:
        state = automaton.states[number]
        way = int(rng.random() * (len(state.arcs) + bool(state.endings)))
        if way == len(state.arcs):
            return
        yield number, state.arcs[way]
        number = state.arcs[way].target


def spoken_on(arc: Arc, rng: np.random.Generator, free_words: FreeWords) -> Sequence[str]:
    spoken = arc.word.spoken if arc.word else ""
    return free_words(rng) if is_placeholder(spoken) else spoken.split()


def walk(automaton: Automaton, rng: np.random.Generator, free_words: FreeWords) -> list[str]:
    """A random sentence's spoken words."""
    path = random_path(automaton, rng)
    return [word for _, arc in path for word in spoken_on(arc, rng, free_words)]
