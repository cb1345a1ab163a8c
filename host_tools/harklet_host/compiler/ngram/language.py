"""From a user's texts to the language model that a table holds, and a report on it."""

import math
import os
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from harklet_host.compiler import grammar
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lexicon import Phones
from harklet_host.compiler.ngram.backoff import LanguageModel
from harklet_host.compiler.ngram.fitting import SizeOf, fit
from harklet_host.compiler.ngram.ngrams import add_words, estimate, mix, restrict
from harklet_host.compiler.ngram.pruning import keep, rank
from harklet_host.compiler.ngram.sources import Source, read_source
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath

MOST_WORDS = 1000
_HELD_OUT = 10  # every tenth sentence
_SHOWN = 8
_DRAWN, _LONGEST_DRAWN = 1500, 12  # sentences of an ARPA model, and their words


@dataclass(frozen=True)
class Dictation:
    """What free speech will be like.

    `texts` is one file or several: prose, ARPA models, or "general" for the shipped one. They are
    mixed by `weights`, or else equally. Every word of the list or grammar `words` is added.
    """

    texts: FilePath | Sequence[FilePath]
    weights: Sequence[float] = field(default_factory=tuple)
    words: FilePath | None = None
    most_words: int = MOST_WORDS

    @property
    def files(self) -> Sequence[FilePath]:
        """The `texts`."""
        return [self.texts] if isinstance(self.texts, str | os.PathLike) else self.texts


class Language:
    """`unpruned` is the model before it is fitted to a board."""

    def __init__(self, dictation: Dictation, as_written: bool = False) -> None:
        paths = dictation.files
        self._weights = dictation.weights or [1.0] * len(paths)
        if not paths or len(self._weights) != len(paths):
            raise HarkletError("give one text or more, and a weight for each or for none")
        if not all(0 < weight < math.inf for weight in self._weights):
            raise HarkletError("a text's weight is above 0, and finite")
        if dictation.most_words < 1:
            raise HarkletError("most_words is 1 or more")
        self._names = [str(path) for path in paths]
        self._sources = [read_source(path, as_written) for path in paths]
        self._most_words = dictation.most_words
        self.spellings: dict[str, str] = {}
        for source in reversed(self._sources):
            self.spellings.update(source.spellings)
        self.respellings: dict[str, list[Phones]] = {}
        self._added: set[str] = set()
        if dictation.words is not None:
            self._add(grammar.load(dictation.words, as_written=as_written))
        self.unpruned = self._mixed([source.model for source in self._sources])
        shares: dict[str, float] = defaultdict(float)
        for source, weight in zip(self._sources, self._weights, strict=True):
            for word, share in source.frequencies().items():
                shares[word] += share * weight / sum(self._weights)
        self._commonest = dict(sorted(shares.items(), key=lambda item: -item[1]))

    def fitted(self, pronouncer: Pronouncer, size_of: SizeOf, room: int) -> LanguageModel:
        others = [w for w in self._commonest if pronouncer.knows(w) and w not in self._added]
        if not others and not self._added:
            raise HarkletError("the model can hear none of the text's words; check both")
        del others[max(self._most_words - len(self._added), 0) :]
        return fit(self.unpruned, size_of, room, self._added, others)

    def samples(self, pronouncer: Pronouncer) -> list[list[str]]:
        """The texts' sentences, of the words that a table may hold; and those words, in threes."""
        words = [*self._added, *filter(pronouncer.knows, self._commonest)][: self._most_words]
        kept, shuffled = set(words), random.Random(0).sample(sorted(words), len(words))
        found = [shuffled[first : first + 3] for first in range(0, len(words), 3)]
        for source in self._sources:
            sentences = source.sentences or source.model.drawn(words, _DRAWN, _LONGEST_DRAWN)
            found += ([word for word in said if word in kept] for said in sentences)
        return [said for said in found if said]

    def report(self, model: LanguageModel) -> Iterator[str]:
        kept, had = (
            {order: len(listed.keys) for order, listed in each.orders.items()}
            for each in (model, self.unpruned)
        )
        words = set(model.words)
        yield (
            f"Kept {len(words):,} of {len(self.unpruned.words):,} words, {kept[2]:,} of {had[2]:,} "
            f"bigrams and {kept[3]:,} of {had[3]:,} trigrams."
        )
        if dropped := [word for word in self._commonest if word not in words]:
            share = sum(self._commonest[word] for word in dropped)
            yield f"Dropped words that make up {share:.1%} of the text: {_some(dropped)}"
        for index, (name, source) in enumerate(zip(self._names, self._sources, strict=True)):
            if source.unread:
                yield f"{name}: skipped what cannot be said: {_some(source.unread)}"
            yield f"{name}: {self._perplexity(index, source, model)}"

    def _add(self, listed: grammar.Grammar) -> None:
        self.respellings = listed.automaton.respellings
        for state in listed.automaton.states:
            for word in (arc.word for arc in state.arcs if arc.word and arc.word.text):
                self._added.add(word.spoken)
                self.spellings.setdefault(word.spoken, word.text)
        for written, readings in listed.vocabulary.readings.items():
            if [len(reading) for reading in readings] == [1] and written.isalpha():
                self.spellings[readings[0][0]] = written

    def _mixed(self, models: Sequence[LanguageModel]) -> LanguageModel:
        mixed = mix(models, self._weights)
        average = 1 / min(len(mixed.words) + len(self._added), self._most_words)
        return add_words(mixed, sorted(self._added), average) if self._added else mixed

    def _perplexity(self, index: int, source: Source, model: LanguageModel) -> str:
        """On the training text, which flatters; and on held-out sentences, of a second model."""
        if not source.sentences:
            return f"perplexity about {model.bigram_perplexity():.0f}, by the model's own bigrams."
        own = f"perplexity {model.perplexity(source.sentences):.0f} on the text itself"
        held_out = source.sentences[_HELD_OUT - 1 :: _HELD_OUT]
        if not held_out:
            return own + "."
        models = [each.model for each in self._sources]
        models[index] = estimate([s for at, s in enumerate(source.sentences, 1) if at % _HELD_OUT])
        retrained = restrict(self._mixed(models), set(model.words))
        retrained = keep(retrained, rank(retrained)[: len(model.listed) - len(model.unigrams)])
        said = [word for sentence in held_out for word in sentence]
        unknown = sum(word not in retrained.unigrams for word in said) / len(said)
        return (
            f"{own}; {retrained.perplexity(held_out):.0f} on sentences held out, "
            f"of whose words {unknown:.0%} were unknown."
        )


def _some(words: Collection[str]) -> str:
    more = f" and {len(words) - _SHOWN:,} more" if len(words) > _SHOWN else ""
    return ", ".join(repr(word[:30]) for word in islice(words, _SHOWN)) + more
