"""Entropy-based pruning (Stolcke, 1998): ranks n-grams by what a model loses without each."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harklet_host.compiler.kneser_ney import Keys, Reals, suffix
from harklet_host.compiler.ngram.backoff import BEGIN, BITS, END, ORDER, LanguageModel

_PRUNED_ORDERS = range(2, ORDER + 1)


def rank(model: LanguageModel) -> NDArray[np.intp]:
    """The bigrams and longer n-grams, the most useful first. Each comes after its history.

    They are numbered as the model lists them, from its first bigram.
    """
    losses = {order: _relative_entropy(model, order) for order in _PRUNED_ORDERS}
    for order in range(ORDER, 2, -1):
        shorter, histories = model.orders[order - 1].keys, model.orders[order].keys >> BITS
        listed = np.isin(histories, shorter)
        at = shorter.searchsorted(histories[listed])
        np.maximum.at(losses[order - 1], at, losses[order][listed])
    return np.argsort(-np.concatenate(list(losses.values())), kind="stable")


def keep(model: LanguageModel, ranked: ArrayLike) -> LanguageModel:
    """Every word, and of the longer n-grams only these, numbered as by `rank`."""
    ends = np.cumsum([len(model.orders[order].keys) for order in _PRUNED_ORDERS])
    chosen = np.zeros(ends[-1], bool)
    chosen[np.asarray(ranked, np.intp)] = True
    orders = {1: model.orders[1]}
    for order, part in zip(_PRUNED_ORDERS, np.split(chosen, ends[:-1]), strict=True):
        orders[order] = model.orders[order].where(part)
    return LanguageModel(model.vocabulary, orders)


def _relative_entropy(model: LanguageModel, order: int) -> Reals:
    """Between the model and the same model without one n-gram, for each n-gram of the order."""
    keys, own = model.orders[order]
    histories, at, mass, mass_below, weight = model.histories(order)
    below = model.score(keys, order - 1)
    new_weight = (mass[at] + own) / (mass_below[at] + below)
    change = own * np.log(own / (new_weight * below)) + mass[at] * np.log(weight[at] / new_weight)
    loss: Reals = _marginal(model, histories, order - 1)[at] * change
    return loss


def _marginal(model: LanguageModel, histories: Keys, length: int) -> Reals:
    """The probability of each history. As many sentences begin as end."""
    begin, end = model.vocabulary.numbers([BEGIN, END])
    marginal = np.ones(len(histories))
    for order in range(1, length + 1):
        keys = histories >> BITS * (length - order)
        keys[suffix(keys, 1, BITS) == begin] += end - begin
        marginal *= model.score(keys, order)
    return marginal
