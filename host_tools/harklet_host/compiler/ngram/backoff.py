"""A back-off n-gram language model, held in sorted arrays."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, repeat, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harklet_host.compiler.kneser_ney import Keys, Reals, look_up, run_starts, suffix
from harklet_host.errors import HarkletError

Ngram = tuple[str, ...]
Sentence = Sequence[str]

BEGIN = "<s>"
END = "</s>"
ORDER = 3
BITS = 21  # of a word's number in a key; ORDER of them fit a signed 64-bit integer
CHUNK = 1 << 16  # n-grams that are worked on at once
_UNKNOWN = (1 << BITS) - 1
_SENTENCES_AT_ONCE = 5000
_LEAST_MASS = 1e-6  # left for backing off, where rounding would leave none


class Vocabulary:
    """Numbers the words in alphabetical order, so that keys sort as their n-grams do."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted({*words, BEGIN, END})
        if len(self.words) > _UNKNOWN:
            raise HarkletError(f"the text has over {_UNKNOWN:,} different words; use part of it")
        self._numbers = {word: number for number, word in enumerate(self.words)}

    def numbers(self, words: Iterable[str]) -> Keys:
        return np.fromiter(map(self._numbers.get, words, repeat(_UNKNOWN)), np.int64)

    def encode(self, ngrams: Iterable[Ngram], order: int) -> Keys:
        return pack(self.numbers(chain.from_iterable(ngrams)).reshape(-1, order))

    def decode(self, keys: Keys, order: int) -> list[Ngram]:
        columns = unpack(keys, order).T.tolist()
        return list(zip(*(map(self.words.__getitem__, c) for c in columns), strict=True))

    def occurrences(self, sentences: Iterable[Sentence], order: int) -> Iterator[tuple[int, Keys]]:
        """Each word and END with its history, which is shorter near BEGIN.

        They come in batches, each with its order: 2 or more.
        """
        rest = iter(sentences)
        while batch := list(islice(rest, _SENTENCES_AT_ONCE)):
            tokens = self.numbers(chain.from_iterable((BEGIN, *words, END) for words in batch))
            begins = tokens == self._numbers[BEGIN]
            at = np.flatnonzero(~begins)
            keys = tokens[at]
            for back in range(1, order):
                keys |= tokens[at - back] << BITS * back
                complete = begins[at - back] | (back == order - 1)
                yield back + 1, keys[complete]
                keys, at = keys[~complete], at[~complete]


def pack(rows: Keys) -> Keys:
    keys: Keys = (rows << BITS * np.arange(rows.shape[1])[::-1]).sum(axis=1)
    return keys


def unpack(keys: Keys, order: int) -> Keys:
    """A row of word numbers for each key."""
    return suffix(keys[:, None] >> BITS * np.arange(order)[::-1], 1, BITS)


class Listed(NamedTuple):
    """The n-grams of one order that have a probability of their own."""

    keys: Keys  # sorted
    probabilities: Reals  # of the last word, given the others

    def where(self, chosen: NDArray[np.bool_]) -> "Listed":
        return Listed(self.keys[chosen], self.probabilities[chosen])


class Histories(NamedTuple):
    """Those of the n-grams of one order."""

    keys: Keys  # sorted
    of_ngram: Keys  # for each listed n-gram, an index into `keys`
    unlisted_mass: Reals  # of the words that a history does not list
    unlisted_mass_below: Reals  # of the same words, in the order below
    backoff_weights: Reals


class LanguageModel:
    """`orders` goes from 1 to ORDER. Every word, and END, is listed as a unigram.

    What a history leaves over goes to the words that it does not list, in proportion to their
    probabilities after a shorter history.
    """

    def __init__(self, vocabulary: Vocabulary, orders: Mapping[int, Listed]) -> None:
        self.vocabulary = vocabulary
        none = Listed(np.zeros(0, np.int64), np.zeros(0))
        self.orders = {order: orders.get(order, none) for order in range(1, ORDER + 1)}
        self._histories: dict[int, Histories] = {}

    @classmethod
    def from_listed(cls, listed: Mapping[Ngram, float]) -> "LanguageModel":
        vocabulary = Vocabulary(chain.from_iterable(listed))
        orders = {}
        for order in range(1, ORDER + 1):
            ngrams = [ngram for ngram in listed if len(ngram) == order]
            keys = vocabulary.encode(ngrams, order)
            rank = keys.argsort()
            orders[order] = Listed(keys[rank], np.array([listed[n] for n in ngrams])[rank])
        return cls(vocabulary, orders)

    def renumbered(self, vocabulary: Vocabulary) -> "LanguageModel":
        """The same model, over a vocabulary that holds its own."""
        numbers = vocabulary.numbers(self.vocabulary.words)
        orders = {
            order: Listed(pack(numbers[unpack(keys, order)]), probabilities)
            for order, (keys, probabilities) in self.orders.items()
        }
        return LanguageModel(vocabulary, orders)

    def histories(self, order: int) -> Histories:
        if order not in self._histories:
            keys, own = self.orders[order]
            starts = run_starts(keys >> BITS)
            histories = keys[starts] >> BITS
            of_ngram = np.arange(len(starts)).repeat(np.diff(starts, append=len(keys)))
            mass, mass_below = (
                np.maximum(1 - np.bincount(of_ngram, each), _LEAST_MASS)
                for each in (own, self.score(keys, order - 1))
            )
            weights = mass / mass_below
            self._histories[order] = Histories(histories, of_ngram, mass, mass_below, weights)
        return self._histories[order]

    def score(self, keys: Keys, order: int) -> Reals:
        """The probability of each key's last word, given the `order - 1` words before it."""
        chunks = np.split(keys, range(CHUNK, len(keys), CHUNK))
        return np.concatenate([self._score(chunk, order) for chunk in chunks])

    def _score(self, keys: Keys, order: int) -> Reals:
        result, weights = np.zeros(len(keys)), np.ones(len(keys))
        waiting = np.arange(len(keys))
        for length in range(order, 0, -1):
            keys = suffix(keys, length, BITS)
            own = look_up(*self.orders[length], keys, 0.0)
            result[waiting] = weights * own
            waiting, keys, weights = waiting[own == 0], keys[own == 0], weights[own == 0]
            if length > 1 and len(waiting):
                histories = self.histories(length)
                weights *= look_up(histories.keys, histories.backoff_weights, keys >> BITS, 1.0)
        return result

    def probabilities(self, ngrams: Sequence[Ngram]) -> list[float]:
        """Of each n-gram's last word, given the others."""
        found: dict[Ngram, float] = {}
        for order in set(map(len, ngrams)):
            some = [ngram for ngram in ngrams if len(ngram) == order]
            scores = self.score(self.vocabulary.encode(some, order), order)
            found.update(zip(some, scores.tolist(), strict=True))
        return [found[ngram] for ngram in ngrams]

    def perplexity(self, sentences: Iterable[Sentence]) -> float:
        """Over the words that the model knows, and the sentences' ends."""
        total, count = 0.0, 0
        for order, keys in self.vocabulary.occurrences(sentences, ORDER):
            scores = self.score(keys, order)
            total += np.log(scores[scores > 0]).sum()
            count += int(np.count_nonzero(scores))
        return math.exp(-total / count)

    def drawn(self, words: Sequence[str], count: int, longest: int) -> list[list[str]]:
        """Random sentences of those words, the same each time."""
        rng, choices = np.random.default_rng(0), [*words, END]
        numbers = self.vocabulary.numbers(choices)
        histories, picks = self.vocabulary.numbers([BEGIN] * count), []
        for length in range(1, longest + 1):
            keys = histories[:, None] << BITS | numbers
            ends = self.score(keys.ravel(), min(length + 1, ORDER)).reshape(count, -1).cumsum(1)
            picks.append(np.count_nonzero(ends < rng.random((count, 1)) * ends[:, -1:], axis=1))
            histories = suffix(keys[np.arange(count), picks[-1]], ORDER - 1, BITS)
        return [
            list(takewhile(END.__ne__, (choices[n] for n in row))) for row in np.transpose(picks)
        ]

    @cached_property
    def unigrams(self) -> dict[str, float]:
        keys, probabilities = self.orders[1]
        words = map(self.vocabulary.words.__getitem__, keys.tolist())
        return dict(zip(words, probabilities.tolist(), strict=True))

    @cached_property
    def words(self) -> list[str]:
        """The likeliest first."""
        return sorted((w for w in self.unigrams if w != END), key=lambda w: -self.unigrams[w])

    # The rest spell every n-gram out, so they suit a model that has been pruned.

    @cached_property
    def listed(self) -> dict[Ngram, float]:
        return {
            ngram: probability
            for order, (keys, own) in self.orders.items()
            for ngram, probability in zip(
                self.vocabulary.decode(keys, order), own.tolist(), strict=True
            )
        }

    @cached_property
    def successors(self) -> dict[Ngram, list[str]]:
        """The words that each history lists."""
        found: dict[Ngram, list[str]] = {}
        for ngram in self.listed:
            found.setdefault(ngram[:-1], []).append(ngram[-1])
        return found

    @cached_property
    def backoff(self) -> dict[Ngram, float]:
        """The back-off weight of each history."""
        found: dict[Ngram, float] = {}
        for order in range(2, ORDER + 1):
            histories = self.histories(order)
            ngrams = self.vocabulary.decode(histories.keys, order - 1)
            found.update(zip(ngrams, histories.backoff_weights.tolist(), strict=True))
        return found

    def bigram_perplexity(self) -> float:
        """An estimate with no text: the bigrams' entropy, averaged over the words."""
        unigrams = self.unigrams
        unigram_entropy = sum(map(_entropy_term, unigrams.values()))
        entropy = 0.0
        for word, prior in unigrams.items():
            history = (BEGIN if word == END else word,)
            listed = self.successors.get(history, [])
            weight = self.backoff.get(history, 1.0)
            rest = unigram_entropy - sum(_entropy_term(unigrams[after]) for after in listed)
            rest -= math.log(weight) * (1 - sum(unigrams[after] for after in listed))
            own = sum(_entropy_term(self.listed[*history, after]) for after in listed)
            entropy += prior * (own + weight * rest)
        return math.exp(entropy)


def _entropy_term(probability: float) -> float:
    return -probability * math.log(probability)
