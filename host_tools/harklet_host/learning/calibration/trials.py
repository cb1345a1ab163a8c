"""Random grammars about held-out recordings: some hold what is said, some nearly, some not."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.compiler.grammar.walks import walk
from harklet_host.compiler.lexicon import dictionary
from harklet_host.compiler.refusals.sounds import SAME_SOUND, Sounds
from harklet_host.evaluation.phrases import Words, phrases_table, users_table
from harklet_host.evaluation.replay import Step
from harklet_host.model.acoustic import Model

_LONGEST_COMMAND = 13  # words
_COMMANDS_IN_GRAMMAR = 8
_COMPETITORS = 6  # for one word of a command
_KEYWORDS_IN_GRAMMAR = 40
_KEYWORD_PHONES = range(4, 11)
_UNSAID_COMMANDS = 120  # in a grammar
_CHOICES = 10  # for each word of a sentence that nobody says
_ALIKE = 0.3  # the chance that one of a word's competitors sounds like it

_Item = TypeVar("_Item")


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
        self._sounds = Sounds.of(model)
        self._short = [word for word in self._vocabulary if phones_in([word]) <= 4]

    def commands(
        self, speech: Sequence[Said], about: Callable[[Words], list[Words]]
    ) -> Iterator[Trial]:
        by_text = defaultdict(list)
        for said in speech:
            if len(said.words) <= _LONGEST_COMMAND:
                by_text[said.words].append(said)
        for texts in self._dealt(list(by_text), _COMMANDS_IN_GRAMMAR):
            if phrases := [phrase for words in texts for phrase in about(words)]:
                chosen = [said for words in texts for said in by_text[words]]
                yield Trial(phrases_table(phrases, self._model), chosen)

    def keywords(self, speech: Sequence[Said]) -> Iterator[Trial]:
        """Each keyword is one or two words of one recording, and is listened for in all."""
        for chosen in self._dealt(speech, _KEYWORDS_IN_GRAMMAR):
            if keywords := self._keywords(chosen, _KEYWORD_PHONES):
                yield Trial(phrases_table(keywords, self._model, anywhere=True), chosen)

    def unsaid_keywords(self, talk: Sequence[Said], count: int) -> list[Words]:
        """Words of the dictionary, and pairs of short ones."""
        spoken = {word for said in talk for word in said.words}
        listed = [word for word, _ in dictionary.entries() if word.isalpha() and word not in spoken]
        drawn: list[Words] = [(word,) for word in self._rng.sample(listed, 2 * count)]
        drawn += [tuple(self._rng.choices(self._short, k=2)) for _ in range(count // 2)]
        fitting = [words for words in drawn if phones_in(words) in _KEYWORD_PHONES]
        return self._rng.sample(fitting, min(count, len(fitting)))

    def unsaid(self, lengths: Sequence[int]) -> bytes:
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
        return users_table(Automaton(states, 0, None, [Intent("unsaid")]), self._model)

    def unsaid_commands(self, commands: Automaton) -> bytes:
        """Some of the sentences that the model was taught to expect."""
        rng = np.random.default_rng(self._rng.getrandbits(32))

        def free_word(rng: np.random.Generator) -> list[str]:
            return [self._rng.choice(self._vocabulary)]

        drawn = (tuple(walk(commands, rng, free_word)) for _ in range(_UNSAID_COMMANDS))
        return phrases_table(drawn, self._model)

    def unsaid_words(self, count: int) -> bytes:
        words = self._rng.choices(self._short, k=count)
        return phrases_table([(word,) for word in words], self._model)

    def _dealt(self, items: Sequence[_Item], size: int) -> list[list[_Item]]:
        shuffled = self._rng.sample(items, len(items))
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
        if self._rng.random() < _ALIKE:
            near = self._sounds.nearest_common(lexicon.pronounce(words[at])[0])
            others[0] = self._rng.choice([word for far, word in near if far > SAME_SOUND] or others)
        return [(*words[:at], other, *words[at + 1 :]) for other in others]

    def _long_word(self, words: Words) -> int:
        """The place of the longer of two."""
        places = self._rng.sample(range(len(words)), min(2, len(words)))
        return max(places, key=lambda at: len(words[at]))
