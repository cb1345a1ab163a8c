"""Back-off n-gram models: estimating, mixing and restricting them."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

Ngram = tuple[str, ...]
Sentence = Sequence[str]

BEGIN = "<s>"
END = "</s>"
ORDER = 3
_LEAST_MASS = 1e-6  # left for backing off, where rounding would leave none


class LanguageModel:
    """`listed` gives the probability of an n-gram's last word after the words before it.

    Every word, and END, is listed alone. What a history leaves over goes to the words that it
    does not list, in proportion to their probabilities after a shorter history.
    """

    def __init__(self, listed: Mapping[Ngram, float]) -> None:
        self.listed = dict(sorted(listed.items(), key=lambda item: (len(item[0]), item[0])))
        self.followers: dict[Ngram, list[str]] = {}
        for ngram in self.listed:
            self.followers.setdefault(ngram[:-1], []).append(ngram[-1])
        self.backoff: dict[Ngram, float] = {}
        for history in self.followers:
            if history:
                left, left_below = self.left_over(history)
                self.backoff[history] = left / left_below

    @property
    def words(self) -> list[str]:
        """The likeliest first."""
        return sorted(set(self.followers[()]) - {END}, key=lambda w: (-self.listed[w,], w))

    def probability(self, history: Ngram, word: str) -> float:
        weight = 1.0
        for start in range(len(history) + 1):
            if found := self.listed.get((*history[start:], word)):
                return weight * found
            weight *= self.backoff.get(history[start:], 1.0)
        return 0.0

    def left_over(self, history: Ngram) -> tuple[float, float]:
        """The mass of the words that `history` does not list: after it, and after its tail."""
        words = self.followers[history]
        left = 1 - sum(self.listed[*history, word] for word in words)
        left_below = 1 - sum(self.probability(history[1:], word) for word in words)
        return max(left, _LEAST_MASS), max(left_below, _LEAST_MASS)

    def perplexity(self, sentences: Iterable[Sentence]) -> float:
        """Over the words that the model knows, and the sentences' ends."""
        chances = (self.probability(ngram[:-1], ngram[-1]) for ngram in _ngrams(sentences, ORDER))
        surprises = [-math.log(chance) for chance in chances if chance]
        return math.exp(sum(surprises) / len(surprises))

    def own_perplexity(self) -> float:
        """An estimate with no text: the bigrams' entropy, averaged over the words."""
        alone = {word: self.listed[word,] for word in self.followers[()]}
        flat = sum(map(_surprise, alone.values()))
        entropy = 0.0
        for word, often in alone.items():
            history = (BEGIN if word == END else word,)
            listed = self.followers.get(history, [])
            weight = self.backoff.get(history, 1.0)
            rest = flat - sum(_surprise(alone[after]) for after in listed)
            rest -= math.log(weight) * (1 - sum(alone[after] for after in listed))
            own = sum(_surprise(self.listed[*history, after]) for after in listed)
            entropy += often * (own + weight * rest)
        return math.exp(entropy)


def estimate(sentences: Iterable[Sentence], order: int = ORDER) -> LanguageModel:
    """Interpolated Kneser-Ney, with one discount for each order."""
    counts: list[Counter[Ngram]] = [Counter() for _ in range(order + 1)]
    for ngram in _ngrams(sentences, order):
        counts[len(ngram)][ngram] += 1
    for length in range(order, 1, -1):
        # A shorter n-gram counts once for each word that it follows.
        counts[length - 1].update(ngram[1:] for ngram in counts[length])
    total = counts[1].total()
    listed = {ngram: count / total for ngram, count in counts[1].items()}
    for level in counts[2:]:
        rare = Counter(level.values())
        discount = min(max(rare[1] / (rare[1] + 2 * rare[2] or 1), 0.5), 0.9)
        seen: Counter[Ngram] = Counter()
        kinds = Counter(ngram[:-1] for ngram in level)
        for ngram, count in level.items():
            seen[ngram[:-1]] += count
        for ngram, count in level.items():
            spread = discount * kinds[ngram[:-1]] * listed[ngram[1:]]
            listed[ngram] = (count - discount + spread) / seen[ngram[:-1]]
    return LanguageModel(listed)


def mix(models: Sequence[LanguageModel], weights: Sequence[float]) -> LanguageModel:
    """A linear mixture, exact on every n-gram that any of the models lists."""
    if len(models) == 1:
        return models[0]
    listed: dict[Ngram, float] = defaultdict(float)
    ngrams = {ngram for model in models for ngram in model.listed}
    for model, weight in zip(models, weights, strict=True):
        share = weight / sum(weights)
        for ngram in ngrams:
            listed[ngram] += share * model.probability(ngram[:-1], ngram[-1])
    return LanguageModel(listed)


def restrict(model: LanguageModel, words: Collection[str]) -> LanguageModel:
    """Given that no other word is said."""
    allowed = {*words, BEGIN, END}
    listed = {}
    mass: dict[Ngram, float] = {}  # of the allowed words, after each history
    for history, followers in model.followers.items():
        if not allowed.issuperset(history):
            continue
        kept = {word: model.listed[*history, word] for word in followers if word in allowed}
        mass[history] = sum(kept.values())
        if history:
            below = next(mass[history[at:]] for at in range(1, ORDER) if history[at:] in mass)
            below -= sum(model.probability(history[1:], word) for word in kept)
            mass[history] += model.backoff[history] * max(below, 0)
        listed.update({(*history, word): own / mass[history] for word, own in kept.items()})
    return LanguageModel(listed)


def add_words(model: LanguageModel, words: Iterable[str], probability: float) -> LanguageModel:
    """Each of the words may then come anywhere, about as likely as `probability` at least."""
    added = {(word,): max(probability, model.listed.get((word,), 0)) for word in words}
    listed = model.listed | added
    total = sum(own for ngram, own in listed.items() if len(ngram) == 1)
    return LanguageModel({n: own / total if len(n) == 1 else own for n, own in listed.items()})


def _surprise(probability: float) -> float:
    return -probability * math.log(probability)


def _ngrams(sentences: Iterable[Sentence], order: int) -> Iterator[Ngram]:
    for sentence in sentences:
        words = (BEGIN, *sentence, END)
        for last in range(1, len(words)):
            yield words[max(last + 1 - order, 0) : last + 1]
