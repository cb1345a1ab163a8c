"""Makes language models: estimating, mixing, and changing the vocabulary."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.kneser_ney import (
    Counts,
    Level,
    count,
    look_up,
    run_starts,
    suffix,
)
from harklet_host.compiler.ngram.backoff import (
    BEGIN,
    BITS,
    CHUNK,
    END,
    ORDER,
    LanguageModel,
    Listed,
    Sentence,
    Vocabulary,
)


def estimate(sentences: Sequence[Sentence], order: int = ORDER) -> LanguageModel:
    """Interpolated Kneser-Ney, with one discount for each order."""
    vocabulary = Vocabulary(chain.from_iterable(sentences))
    orders: dict[int, Listed] = {}
    for length, (keys, counts) in count(vocabulary.occurrences(sentences, order), BITS).items():
        discounts = _discount(length, counts)
        probabilities = np.zeros(len(keys))
        # In chunks, each of whole histories, so that temporary arrays stay small.
        starts = keys.searchsorted(np.unique(keys[::CHUNK] >> BITS) << BITS)
        for part in starmap(slice, pairwise([*starts, len(keys)])):
            ngrams = keys[part, None]
            lower = np.zeros(ngrams.shape)
            if length > 1:
                lower = look_up(*orders[length - 1], suffix(ngrams, length - 1, BITS), 0.0)
            level = Level(length, BITS, keys[part], counts[part], discounts)
            probabilities[part] = level.interpolate(ngrams, lower).ravel()
        orders[length] = Listed(keys, probabilities)
    return LanguageModel(vocabulary, orders)


def _discount(order: int, counts: Counts) -> list[float]:
    """Ney's estimate, kept within bounds for short texts. Unigrams have no order below."""
    once, twice = (int(np.count_nonzero(counts == times)) for times in (1, 2))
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
        keys = keys[run_starts(keys)]
        mixed = np.zeros(len(keys))
        for model, weight in zip(models, weights, strict=True):
            mixed += weight / sum(weights) * model.score(keys, order)
        orders[order] = Listed(keys, mixed)
    return LanguageModel(vocabulary, orders)


def restrict(model: LanguageModel, words: Collection[str]) -> LanguageModel:
    """Renormalised, given that no other word is said."""
    wanted = {*words, BEGIN, END}
    allowed = np.array([word in wanted for word in model.vocabulary.words])
    model = _with_histories_in(model, allowed)
    unigrams = model.orders[1].where(allowed[model.orders[1].keys])
    total = sum(unigrams.probabilities.tolist())
    orders = {1: Listed(unigrams.keys, unigrams.probabilities / total)}
    # The probability that the allowed words have after each history, for the orders so far.
    masses: dict[int, Listed] = {}
    for order in range(2, ORDER + 1):
        histories = model.histories(order)
        chosen = allowed[suffix(model.orders[order].keys, 1, BITS)]
        kept, of_ngram = model.orders[order].where(chosen), histories.of_ngram[chosen]
        size = len(histories.keys)
        below = np.full(size, total)
        for length, shorter in masses.items():
            below = look_up(*shorter, suffix(histories.keys, length, BITS), below)
        below -= np.bincount(of_ngram, model.score(kept.keys, order - 1), size)
        own = np.bincount(of_ngram, kept.probabilities, size)
        mass = own + histories.backoff_weights * np.maximum(below, 0)
        masses[order - 1] = Listed(histories.keys, mass)
        orders[order] = Listed(kept.keys, kept.probabilities / mass[of_ngram])
    return LanguageModel(model.vocabulary, orders)


def _with_histories_in(model: LanguageModel, allowed: NDArray[np.bool_]) -> LanguageModel:
    """Without the n-grams that follow other words. The back-off weights of the rest stay."""
    orders = {}
    for order, listed in model.orders.items():
        chosen = np.ones(len(listed.keys), bool)
        for back in range(1, order):
            chosen &= allowed[suffix(listed.keys >> BITS * back, 1, BITS)]
        orders[order] = listed.where(chosen)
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
