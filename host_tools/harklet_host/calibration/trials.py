"""Random grammars about held-out recordings: some hold what is said, and some nearly do."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harklet_host import lexicon
from harklet_host.acoustics.model import Model
from harklet_host.grammar.automaton import Arc, Automaton, Ending, Intent, State, Word
from harklet_host.graph import compile_graph
from harklet_host.tables.writer import write_table

Words = tuple[str, ...]

_LONGEST_COMMAND = 11  # words
_COMMANDS_IN_GRAMMAR = 12
_KEYWORDS_IN_GRAMMAR = 30
_KEYWORD_PHONES = range(4, 11)


@dataclass(frozen=True)
class Said:
    audio: Path
    words: Words


@dataclass(frozen=True)
class Trial:
    """A grammar of plain phrases, and the recordings to try it on."""

    phrases: list[Words]
    recordings: list[Said]
    anywhere: bool

    def table(self, model: Model) -> bytes:
        graph = compile_graph(self._automaton(), model.units)
        return write_table(model.table_sections(), graph.description, graph.pages, graph.labels)

    def _automaton(self) -> Automaton:
        states = [State()]
        children: dict[tuple[int, str], int] = {}
        for phrase in dict.fromkeys(self.phrases):
            at = 0
            for word in phrase:
                if (at, word) not in children:
                    children[at, word] = len(states)
                    states[at].arcs.append(Arc(Word(word, word), len(states)))
                    states.append(State())
                at = children[at, word]
            states[at].endings.append(Ending(0, actions=()))
        start, anywhere = (None, 0) if self.anywhere else (0, None)
        return Automaton(states, start, anywhere, [Intent("trial", always=self.anywhere)])


def phones_in(words: Sequence[str]) -> int:
    return sum(len(lexicon.pronounce(word)[0]) for word in words)


def _vocabulary(speech: list[Said]) -> list[str]:
    return sorted({word for said in speech for word in said.words if 2 <= phones_in([word]) <= 8})


def _phrases_about(words: Words, vocabulary: list[str], rng: random.Random) -> list[Words]:
    """What a grammar holds of one recording: itself, its near misses, a part, or nothing."""
    at = max(rng.sample(range(len(words)), min(2, len(words))), key=lambda n: len(words[n]))
    others = [(*words[:at], other, *words[at + 1 :]) for other in rng.sample(vocabulary, 3)]
    luck = rng.random()
    if luck < 0.55:
        return [words, *others]
    if luck < 0.85 or len(words) == 1:
        return others
    return [words[1:]] if luck < 0.92 else [words[:-1]] if luck < 0.97 else []


def command_trials(speech: list[Said], count: int, rng: random.Random) -> Iterator[Trial]:
    """About `count` recordings, with single words as a third of them."""
    vocabulary = _vocabulary(speech)
    single = [said for said in speech if len(said.words) == 1]
    several = [said for said in speech if 1 < len(said.words) <= _LONGEST_COMMAND]
    for _ in range(count // _COMMANDS_IN_GRAMMAR):
        chosen = rng.choices(several or single, k=_COMMANDS_IN_GRAMMAR * 2 // 3)
        chosen += rng.choices(single or several, k=_COMMANDS_IN_GRAMMAR // 3)
        phrases = [p for said in chosen for p in _phrases_about(said.words, vocabulary, rng)]
        yield Trial(phrases, chosen, anywhere=False)


def keyword_trials(speech: list[Said], count: int, rng: random.Random) -> Iterator[Trial]:
    """Each keyword is one or two words of one recording, and a hazard for all the others."""
    sentences = [said for said in speech if len(said.words) > 3]
    for _ in range(count // _KEYWORDS_IN_GRAMMAR if sentences else 0):
        chosen = rng.choices(sentences, k=_KEYWORDS_IN_GRAMMAR)
        keywords = []
        for said in chosen:
            spans = [said.words[at : at + size] for size in (1, 2) for at in range(len(said.words))]
            fitting = [s for s in spans if phones_in(s) in _KEYWORD_PHONES and min(map(len, s)) > 3]
            keywords += rng.sample(fitting, min(1, len(fitting)))
        yield Trial(keywords, chosen, anywhere=True)
