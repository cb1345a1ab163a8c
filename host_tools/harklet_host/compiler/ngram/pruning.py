"""Ranks n-grams by what a model loses without each: its relative entropy (Stolcke, 1998)."""

import math
from collections.abc import Iterable

from harklet_host.compiler.ngram.ngrams import BEGIN, END, LanguageModel, Ngram


def rank(model: LanguageModel) -> list[Ngram]:
    """The bigrams and longer n-grams, the most useful first. Each comes after its history."""
    loss: dict[Ngram, float] = {}
    for history, weight in model.backoff.items():
        left, left_below = model.left_over(history)
        often = _frequency(model, history)
        for word in model.followers[history]:
            own, below = model.listed[*history, word], model.probability(history[1:], word)
            new_weight = (left + own) / (left_below + below)
            change = own * math.log(own / (new_weight * below))
            loss[*history, word] = often * (change + left * math.log(weight / new_weight))
    for ngram in reversed(loss):
        if ngram[:-1] in loss:
            loss[ngram[:-1]] = max(loss[ngram[:-1]], loss[ngram])
    return sorted(loss, key=lambda ngram: -loss[ngram])


def keep(model: LanguageModel, ngrams: Iterable[Ngram]) -> LanguageModel:
    """Every word, and of the longer n-grams only these."""
    unigrams = [(word,) for word in model.followers[()]]
    return LanguageModel({ngram: model.listed[ngram] for ngram in [*unigrams, *ngrams]})


def _frequency(model: LanguageModel, history: Ngram) -> float:
    """As many sentences begin as end."""
    return math.prod(
        model.probability(history[:at], END if word == BEGIN else word)
        for at, word in enumerate(history)
    )
