"""How a model is tuned, by how much the grammar holds."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harklet_host.learning.tuning.sentences import Sentences
from harklet_host.learning.tuning.subject import Subject

_DRAWN = 2000  # sentences


class Plan(NamedTuple):
    """`sentences`, `slips` and `near_misses` are shares of the speech. The rest is general."""

    pairs: float  # of phones: how many different ones the grammar has
    sentences: float
    slips: float
    near_misses: float
    shuffled: float  # of the sentences. Whole ones teach a network to guess the next word
    reach: float  # see `Retraining`
    batches: float  # with more, a network learns what only spliced speech has


# A wake phrase, ten words, a row of digits, and the orders of a coffee shop. Where there are many
# words, slips cost more in accents and rooms than they gain.
_GRAMMARS = (
    Plan(10, sentences=0.16, slips=0.24, near_misses=0.18, shuffled=0.8, reach=1.0, batches=900),
    Plan(35, sentences=0.19, slips=0.2, near_misses=0.22, shuffled=0.8, reach=0.9, batches=1000),
    Plan(100, sentences=0.4, slips=0, near_misses=0.2, shuffled=0.6, reach=0.5, batches=1300),
    Plan(200, sentences=0.5, slips=0, near_misses=0.18, shuffled=0.6, reach=0.55, batches=1700),
)
# Dictation alone refuses nothing, so there a good guess is a gain.
_DICTATION = Plan(1000, sentences=0.3, slips=0, near_misses=0, shuffled=0, reach=0.7, batches=3000)


def plan_for(subject: Subject, sentences: Sentences) -> Plan:
    if not subject.grammar:
        return _DICTATION
    rng, pairs = np.random.default_rng(0), set[tuple[int, int]]()
    for words in {tuple(sentences.bare(rng)) for _ in range(_DRAWN)}:
        phones = [0, *(p for word in words for p in subject.pronouncer.numbered(word)[0][0]), 0]
        pairs.update(pairwise(phones))
    sizes, *settings = zip(*_GRAMMARS, strict=True)
    return Plan(len(pairs), *(float(np.interp(len(pairs), sizes, own)) for own in settings))
