"""Random sentences to splice."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon import dictionary
from harklet_host.errors import HarkletError
from harklet_host.learning.bank.passages import Passage, performed
from harklet_host.learning.bank.splicing import Splicer

Draw = Callable[[np.random.Generator], Sequence[str]]
Change = Callable[[Sequence[int], np.random.Generator], Sequence[int]]  # of phones

_FLATTENING = 0.5  # the power of a word's count, by which it is drawn as a free word
_DICTIONARY_SHARE = 0.15  # of free words, which are then mostly names
_FREE_WORDS = 1, 1, 1, 1, 2, 2, 3  # in a row
_TRIES = 200
# Each piece was cut from running speech. A sentence is said at about that pace, but a word alone
# takes far longer: the least and most times as long, for these many steps of speech.
_STEPS, _SHORTEST, _LONGEST = (10, 25, 60), (1.05, 0.85, 0.78), (1.75, 1.45, 1.35)
_DELIBERATE = 1.0, 1.9  # the same for words that are each stressed, as a row of digits is


def free_words(counts: Mapping[str, int]) -> Draw:
    """Draws one word or a few: mostly counted ones, the rare oftener than they are said."""
    said = [word for word in counts if word.isalpha() and lexicon.known(word)]
    listed = [word for word, _ in dictionary.entries() if word.isalpha()]
    ends = np.cumsum([counts[word] ** _FLATTENING for word in said])

    def draw(rng: np.random.Generator) -> list[str]:
        return [
            listed[int(place * len(listed))]
            if kind < _DICTIONARY_SHARE
            else said[np.searchsorted(ends, place * ends[-1])]
            for kind, place in rng.random((_FREE_WORDS[rng.integers(len(_FREE_WORDS))], 2))
        ]

    return draw


def speaker_of(
    draw: Draw,
    splicer: Splicer,
    change: Change = lambda phones, rng: phones,
    deliberate: Collection[str] = (),
) -> Callable[[np.random.Generator], Passage]:
    def speak(rng: np.random.Generator) -> Passage:
        for _ in range(_TRIES):
            words = draw(rng)
            if passage := splicer.say_phones(change(splicer.phones_of(words, rng), rng), rng):
                break
        else:
            raise HarkletError("the speech lacks the sounds of the sentences to splice; add more")
        steps = np.count_nonzero(passage.states)
        usual = np.array([np.interp(steps, _STEPS, own) for own in (_SHORTEST, _LONGEST)])
        share = sum(word in deliberate for word in words) / max(len(words), 1)
        least, most = usual + share * np.maximum(_DELIBERATE - usual, 0)
        return performed(passage, rng.uniform(least, most), rng)

    return speak
