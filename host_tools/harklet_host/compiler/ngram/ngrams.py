"""Makes language models: estimating, mixing, and changing the vocabulary."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from harklet_host.compiler.kneser_ney import Counts, count_levels, look_up, suffix
from harklet_host.compiler.ngram.backoff import (
    BEGIN,
    BITS,
    END,
    ORDER,
    LanguageModel,
    Listed,
    Sentence,
    Vocabulary,
    unpack,
)


def estimate(sentences: Sequence[Sentence], order: int = ORDER) -> LanguageModel:
    """Interpolated Kneser-Ney, with one discount for each order."""
    vocabulary = Vocabulary(chain.from_iterable(sentences))
    levels = count_levels(vocabulary.occurrences(sentences, order), BITS, _discount)
    orders: dict[int, Listed] = {}
    for length, level in enumerate(levels, 1):
        lower = np.zeros(len(level.ngrams))
        if length > 1:
            lower = look_up(*orders[length - 1], suffix(level.ngrams, length - 1, BITS), 0.0)
        probabilities = level.interpolate(level.ngrams[:, None], lower[:, None])
        orders[length] = Listed(level.ngrams, probabilities.ravel())
    return LanguageModel(vocabulary, orders)


def _discount(order: int, counts: Counts) -> list[float]:
    """Ney's estimate, kept within bounds for short texts. Unigrams have no order below."""
    once, twice = (int(np.count_nonzero(counts == count)) for count in (1, 2))
    return [min(max(once / (once + 2 * twice or 1), 0.5), 0.9) if order > 1 else 0.0]


def mix(models: Sequence[LanguageModel], weights: Sequence[float]) -> LanguageModel:
    """Linear interpolation, exact on every n-gram that any of the models lists."""
    if len(models) == 1:
        return models[0]
    vocabulary = Vocabulary(word for model in models for word in model.vocabulary.words)
    models = [model.renumbered(vocabulary) for model in models]
    orders = {}
    for order in range(1, ORDER + 1):
        keys = np.sort(np.concatenate([model.orders[order].keys for model in models]))
        keys = keys[np.diff(keys, prepend=-1) != 0]
        mixed = np.zeros(len(keys))
        for model, weight in zip(models, weights, strict=True):
            mixed += weight / sum(weights) * model.score(keys, order)
        orders[order] = Listed(keys, mixed)
    return LanguageModel(vocabulary, orders)


def restrict(model: LanguageModel, words: Collection[str]) -> LanguageModel:
    """Renormalised, given that no other word is said."""
    wanted = {*words, BEGIN, END}
    allowed = np.array([word in wanted for word in model.vocabulary.words])
    unigrams = model.orders[1].where(allowed[model.orders[1].keys])
    total = sum(unigrams.probabilities.tolist())
    orders = {1: Listed(unigrams.keys, unigrams.probabilities / total)}
    # The probability that the allowed words have after each history, for the orders so far.
    masses: dict[int, Listed] = {}
    for order in range(2, ORDER + 1):
        histories = model.histories(order)
        chosen = np.logical_and.reduce(allowed[unpack(model.orders[order].keys, order)], axis=1)
        kept, of_ngram = model.orders[order].where(chosen), histories.of_ngram[chosen]
        count = len(histories.keys)
        below = np.full(count, total)
        for length, shorter in masses.items():
            below = look_up(*shorter, suffix(histories.keys, length, BITS), below)
        below -= np.bincount(of_ngram, model.score(kept.keys, order - 1), count)
        own = np.bincount(of_ngram, kept.probabilities, count)
        mass = own + histories.backoff_weights * np.maximum(below, 0)
        masses[order - 1] = Listed(histories.keys, mass)
        orders[order] = Listed(kept.keys, kept.probabilities / mass[of_ngram])
    return LanguageModel(model.vocabulary, orders)


def add_words(model: LanguageModel, words: Iterable[str], probability: float) -> LanguageModel:
    """Each of the words may then come anywhere, about as likely as `probability` at least."""
    added = {word: max(probability, model.unigrams.get(word, 0)) for word in words}
    unigrams = model.unigrams | added
    vocabulary = Vocabulary([*model.vocabulary.words, *added])
    ordered = sorted(unigrams)
    normalised = np.array([unigrams[word] for word in ordered]) / sum(unigrams.values())
    orders = model.renumbered(vocabulary).orders
    return LanguageModel(vocabulary, orders | {1: Listed(vocabulary.numbers(ordered), normalised)})
