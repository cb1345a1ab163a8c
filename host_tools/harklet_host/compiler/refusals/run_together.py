"""Finds words that a filler or a neighbour turns into another: "um lock" is nearly "unlock"."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harklet_host.compiler.grammar.automaton import Arc, Word, is_placeholder, refuses
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.lexicon.word_lists import HESITATIONS, REDUCED_HESITATIONS
from harklet_host.compiler.refusals.sounds import Sounds

# With their sounds as they run into a word.
FILLERS = [
    *(
        (word, way)
        for own in (HESITATIONS, REDUCED_HESITATIONS)
        for word in own
        for way in own[word]
    ),
    ("and", ("AX", "N", "D")),
    ("and", ("AE", "N")),
    ("just", ("JH", "AX", "S")),
]
_NEAR = 1.2  # a distance
_GAIN = 0.5  # by which the neighbour must bring the two nearer
_MOST_WORDS = 60  # of a state

Neighbour = tuple[str, Phones]


class RunTogether(NamedTuple):
    """`neighbour` and the word `said` sound as `phones`, which pass for the word `heard`."""

    neighbour: str
    said: Arc
    heard: Arc
    phones: Phones


def plain_words(arcs: Iterable[Arc]) -> list[tuple[Arc, Word]]:
    words = [(arc, arc.word) for arc in arcs if arc.word and not is_placeholder(arc.word.spoken)]
    return words if len(words) <= _MOST_WORDS else []


def meaning_of(arc: Arc, word: Word) -> object:
    """A word's text matters only if it fills a slot."""
    return arc.target, word.actions, word.actions and word.text


def run_together(
    arcs: Sequence[Arc],
    before: Sequence[Neighbour],
    after: Sequence[Neighbour],
    pronouncer: Pronouncer,
    sounds: Sounds,
) -> Iterator[RunTogether]:
    """Among one state's `arcs`, with sounds that may come `before` and `after` them."""
    words = [(arc, word, pronouncer(word.spoken)[0][0]) for arc, word in plain_words(arcs)]
    for heard, long, whole in words:
        for said, short, part in () if refuses(long.actions) else words:
            if (
                meaning_of(said, short) != meaning_of(heard, long)
                and 0 < len(whole) - len(part) <= 3
            ):
                ways = [(word, own + part) for word, own in before if whole[-2:] == part[-2:]]
                ways += [(word, part + own) for word, own in after if whole[:2] == part[:2]]
                if ways:
                    alone, *joined = sounds.distances(whole, [part, *(way for _, way in ways)])
                    for (word, phones), far in zip(ways, joined, strict=True):
                        if far <= min(_NEAR, alone - _GAIN):
                            yield RunTogether(word, said, heard, phones)
