"""Random grammars about held-out recordings: some hold what is said, some nearly, some not."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.evaluation.phrases import Words, phrases_table, users_table
from harklet_host.evaluation.replay import Step
from harklet_host.learning.bank.texts import walk
from harklet_host.model.acoustic import Model

_LONGEST_COMMAND = 13  # words
_COMMANDS_IN_GRAMMAR = 8
_COMPETITORS = 6  # for one word of a command
_KEYWORDS_IN_GRAMMAR = 40
_KEYWORD_PHONES = range(4, 11)
_WAKE_PHONES = range(6, 11)
_UNSAID_COMMANDS, _UNSAID_WORDS = 120, 20  # in a grammar
_CHOICES = 10  # for each word of a sentence that nobody says


@dataclass(frozen=True)
class Said:
    words: Words
    steps: list[Step]
    span: tuple[float, float] = 0, math.inf  # seconds. Outside it, only others talk


@dataclass(frozen=True)
class Trial:
    table: bytes
    recordings: Sequence[Said]


def phones_in(words: Sequence[str]) -> int:
    return sum(len(lexicon.pronounce(word)[0]) for word in words)


class Trials:
    """The grammars' other words come from `speech`."""

    def __init__(self, model: Model, speech: Sequence[Said], rng: random.Random) -> None:
        self._model, self._rng = model, rng
        counts = Counter(word for said in speech for word in said.words)
        self._common = [word for word, _ in counts.most_common(150)]
        self._vocabulary = sorted(word for word in counts if 2 <= phones_in([word]) <= 8)
        self._short = [word for word in self._vocabulary if phones_in([word]) <= 4]

    def commands(
        self, speech: Sequence[Said], about: Callable[[Words], list[Words]]
    ) -> Iterator[Trial]:
        short = [said for said in speech if len(said.words) <= _LONGEST_COMMAND]
        for chosen in self._dealt(short, _COMMANDS_IN_GRAMMAR):
            if phrases := [phrase for said in chosen for phrase in about(said.words)]:
                yield Trial(phrases_table(phrases, self._model), chosen)

    def keywords(self, speech: Sequence[Said]) -> Iterator[Trial]:
        """Each keyword is one or two words of one recording, and is listened for in all."""
        for chosen in self._dealt(speech, _KEYWORDS_IN_GRAMMAR):
            if keywords := self._keywords(chosen, _KEYWORD_PHONES):
                yield Trial(phrases_table(keywords, self._model, anywhere=True), chosen)

    def wake_phrases(self, speech: Sequence[Said], count: int) -> list[Words]:
        found = list(dict.fromkeys(self._keywords(speech, _WAKE_PHONES)))
        return self._rng.sample(found, min(count, len(found)))

    def unsaid(self, talk: Sequence[Said], lengths: Sequence[int]) -> Trial:
        """A grammar of many sentences of random words, common ones among them."""
        states = [State()]
        for length in lengths:
            before = states[0]
            for place in range(length, 0, -1):
                pool = self._vocabulary if place % 2 else self._common
                words = self._rng.choices(pool, k=_CHOICES)
                before.arcs += [Arc(Word(word, word), len(states)) for word in dict.fromkeys(words)]
                states.append(before := State())
            before.endings.append(Ending(0))
        return Trial(users_table(Automaton(states, 0, None, [Intent("unsaid")]), self._model), talk)

    def unsaid_commands(self, talk: Sequence[Said], commands: Automaton) -> Trial:
        """Some of the sentences that the model was taught to expect."""
        rng = np.random.default_rng(self._rng.getrandbits(32))

        def free_word(rng: np.random.Generator) -> list[str]:
            return [self._rng.choice(self._vocabulary)]

        drawn = (tuple(walk(commands, rng, free_word)) for _ in range(_UNSAID_COMMANDS))
        return Trial(phrases_table(drawn, self._model), talk)

    def unsaid_words(self, talk: Sequence[Said]) -> Trial:
        words = self._rng.choices(self._short, k=_UNSAID_WORDS)
        return Trial(phrases_table([(word,) for word in words], self._model), talk)

    def _dealt(self, speech: Sequence[Said], size: int) -> list[list[Said]]:
        shuffled = self._rng.sample(speech, len(speech))
        return [shuffled[at : at + size] for at in range(0, len(shuffled), size)]

    def _keywords(self, speech: Sequence[Said], phones: range) -> list[Words]:
        keywords = []
        for said in speech:
            spans = [said.words[at : at + size] for size in (1, 2) for at in range(len(said.words))]
            fitting = [s for s in spans if phones_in(s) in phones and min(map(len, s)) > 3]
            keywords += self._rng.sample(fitting, min(1, len(fitting)))
        return keywords

    def itself(self, words: Words) -> list[Words]:
        """What a grammar holds of one recording. This and the next four are for `commands`."""
        return [words, *self._with_competitors(words, _COMPETITORS)]

    def another_word(self, words: Words) -> list[Words]:
        """With one competitor, the wrong word is none that the grammar offers as a choice."""
        return self._with_competitors(
            words, self._rng.choice((1, _COMPETITORS, _COMPETITORS, _COMPETITORS))
        )

    def a_word_less(self, words: Words) -> list[Words]:
        at = self._rng.choice((0, len(words) - 1, self._long_word(words), self._long_word(words)))
        return [(*words[:at], *words[at + 1 :])] if len(words) > 1 else []

    def an_end(self, words: Words) -> list[Words]:
        """A short command is likelier than a long one to begin or end some other sentence."""
        size = self._rng.choice((1, 1, 2))
        return [words[:size], words[-size:]] if len(words) > size else []

    def a_word_more(self, words: Words) -> list[Words]:
        rng = self._rng
        at = rng.choice((0, len(words), *rng.choices(range(len(words) + 1), k=4)))
        pool = rng.choice((self._short, self._vocabulary))
        return [(*words[:at], more, *words[at:]) for more in rng.choices(pool, k=_COMPETITORS // 2)]

    def _with_competitors(self, words: Words, count: int) -> list[Words]:
        at, others = self._long_word(words), self._rng.choices(self._vocabulary, k=count)
        return [(*words[:at], other, *words[at + 1 :]) for other in others]

    def _long_word(self, words: Words) -> int:
        """The place of the longer of two."""
        places = self._rng.sample(range(len(words)), min(2, len(words)))
        return max(places, key=lambda at: len(words[at]))
