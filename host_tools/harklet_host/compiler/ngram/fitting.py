"""Cuts a language model down until its graph fits: rare words go first, then weak n-grams."""

from collections.abc import Callable, Collection, Sequence

from tqdm import trange

from harklet_host.compiler.graph import GraphTooLarge
from harklet_host.compiler.ngram.backoff import LanguageModel
from harklet_host.compiler.ngram.ngrams import restrict
from harklet_host.compiler.ngram.pruning import keep, rank

SizeOf = Callable[[LanguageModel], int]

_WORDS_SHARE = 0.75  # of the room; the rest is worth more as n-grams than as rare words
_NGRAM_BYTES = 20  # a first guess
_TRIES = 6
_FULL_ENOUGH = 0.98
_TOO_LARGE = 1 << 30


def fit(
    model: LanguageModel, size_of: SizeOf, room: int, kept: Collection[str], others: Sequence[str]
) -> LanguageModel:
    """`size_of` compiles a model.

    The words in `kept` stay, even if they do not fit. `others` are taken in turn while they do.
    """

    def size(candidate: LanguageModel) -> int:
        try:
            return size_of(candidate)
        except GraphTooLarge:
            return _TOO_LARGE

    count = len(others)
    fewest = 0 if kept else 1
    while True:
        smaller = restrict(model, {*kept, *others[:count]})
        least = size(keep(smaller, []))
        if least <= _WORDS_SHARE * room or count <= fewest:
            return _fit_ngrams(smaller, size, room, least)
        count = max(int(count * max(0.97 * _WORDS_SHARE * room / least, 0.5)), fewest)


def _fit_ngrams(model: LanguageModel, size: SizeOf, room: int, least: int) -> LanguageModel:
    ranked = rank(model)
    fits, too_many = 0, len(ranked) + 1
    count = (room - least) // _NGRAM_BYTES
    for _ in trange(_TRIES, desc="Pruning", delay=2, leave=False, disable=None):
        count = min(count, too_many - 1)
        if count <= fits:
            break
        needed = size(keep(model, ranked[:count]))
        if needed > room:
            too_many = count
        else:
            fits = count
            if needed >= _FULL_ENOUGH * room:
                break
        count = int(count * (0.99 * room - least) / max(needed - least, 1))
        if count <= fits or fits < too_many <= min(count, len(ranked)):
            count = (fits + too_many) // 2
    return keep(model, ranked[:fits])
