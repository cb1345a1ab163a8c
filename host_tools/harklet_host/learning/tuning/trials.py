"""Recordings to judge a model by, made of the voices that tuning never hears."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from harklet_host import audio
from harklet_host.compiler.refusals.near_misses import NearMisses
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.outcomes import Outcome, hear
from harklet_host.learning.arrays import Floats
from harklet_host.learning.bank import texts
from harklet_host.learning.bank.passages import Passage, joined, pause, render
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.cores import in_processes
from harklet_host.learning.scenes import rooms
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.filtering import Response, convolve
from harklet_host.learning.scenes.maker import Conditions, SceneMaker
from harklet_host.learning.scenes.muffling import muffle
from harklet_host.learning.tuning.sentences import Sentences
from harklet_host.learning.tuning.subject import Subject
from harklet_host.model.acoustic import Model

Clip = tuple[Entry, audio.Samples]

_QUIET = Conditions(room=0, talker=0, noises=(1, 0), noise_db=(25, 35, 50), chime=0, clipping=0)
_NOISY = replace(_QUIET, noise_db=(15, 18, 25))
_ROOMS, _LEAST_CLARITY_DB = 40, 8  # training has far worse rooms than people live in
_LOUDEST_RMS = 3000  # LSB
_AROUND = 15  # steps of silence
_NOTHING = Entry(Path(), labelled=True)
_CLIPS_A_JOB = 40
_TALK_IN_A_ROW = 4  # recordings
_MUFFLED_EVERY = 6


class Trials:
    """The same call gives the same clips, so that two models can be compared."""

    def __init__(self, subject: Subject, bank: SpeechBank) -> None:
        self._automaton, self._speech = subject.tried, bank.unheard
        self._surroundings = bank.surroundings
        self._splicer = Splicer(bank.unheard.bank, subject.pronouncer)
        free = texts.free_words(bank.words)
        self._dictated = subject.dictated(free)
        self._sentences = Sentences(self._automaton, free, self._dictated)
        self._labelled = subject.grammar is not None

    def commands(self, count: int, far: bool) -> Iterator[Clip]:
        """Half go through the intents in turn."""
        rng, maker = self._fresh()
        words_rng, intents = np.random.default_rng(1), self._automaton.intents
        for number in range(count):
            in_turn = partial(self._sentences.of_intent, number // 2 % len(intents))
            spoken, intent, slots = (self._sentences if number % 2 else in_turn)(words_rng)
            if self._labelled:
                entry = Entry(Path(), intent=intents[intent].name, slots=slots, labelled=True)
            else:
                entry = Entry(Path(), " ".join(spoken))
            if (speech := self._said(spoken, intent, rng)) is not None:
                yield entry, in_scene(speech, maker, far, rng)

    def near_misses(self, count: int, model: Model) -> Iterator[Clip]:
        """`model` tells which words sound alike."""
        rng, maker = self._fresh()
        near_misses = NearMisses(self._automaton, model, self._dictated)
        for number in range(count):
            if not (drawn := near_misses.draw(rng)):
                return
            if (speech := self._said(drawn.words, drawn.intent, rng)) is not None:
                yield _NOTHING, in_scene(speech, maker, number % 3 == 0, rng)

    def talk(self, hours: float) -> Iterator[Clip]:
        """At most that much."""
        rng, maker = self._fresh()
        bank, left = self._speech.bank, hours * 3600 * audio.RATE
        order = rng.permutation(len(bank.firsts))
        for number, chosen in enumerate(np.array_split(order, len(order) // _TALK_IN_A_ROW + 1)):
            spans = (self._speech.store.read([(bank.firsts[n], bank.ends[n])]) for n in chosen)
            speech = np.concatenate(list(map(np.multiply, spans, bank.gains[chosen])))
            sound = in_scene(speech, maker, number % 3 == 0, rng)
            yield _NOTHING, muffle(sound, number) if number % _MUFFLED_EVERY == 1 else sound
            if (left := left - len(speech)) < 0:
                return

    def _fresh(self) -> tuple[np.random.Generator, SceneMaker]:
        return np.random.default_rng(2), SceneMaker(self._surroundings, np.random.default_rng(3))

    def _said(self, words: Sequence[str], intent: int, rng: np.random.Generator) -> Floats | None:
        """After the wake phrase, if it needs one."""
        intents, parts = self._automaton.intents, [words]
        if intents[0].wake and not (intents[intent].wake or intents[intent].always):
            parts.insert(0, self._sentences.of_intent(0, rng).spoken)
        passages: list[Passage] = [pause(_AROUND)]
        for part in parts:
            if not (passage := self._splicer.say(part, rng)):
                return None
            passages += passage, pause(_AROUND)
        return render(joined(passages), self._speech.store)


@cache
def _homely_rooms() -> list[Response]:
    simulated = map(rooms.simulated, repeat(np.random.default_rng(0)))
    return list(islice((r for r in simulated if rooms.clarity_db(r) > _LEAST_CLARITY_DB), _ROOMS))


def in_scene(
    speech: Floats, maker: SceneMaker, far: bool, rng: np.random.Generator
) -> audio.Samples:
    speech = convolve(speech, _homely_rooms()[rng.integers(_ROOMS)]) if far else speech
    speech /= np.float32(loudest_power(speech) ** 0.5)
    return audio.to_samples(_LOUDEST_RMS * maker.scene(speech, _NOISY if far else _QUIET).samples)


def _hear_all(table: bytes, sensitivity: float, clips: list[Clip]) -> list[Outcome]:
    return [hear(table, entry, [samples], sensitivity=sensitivity) for entry, samples in clips]


def outcomes(table: bytes, clips: Iterable[Clip], sensitivity: float = 0.5) -> list[Outcome]:
    """By the firmware's recogniser, on every core."""
    rest = iter(clips)
    jobs = iter(lambda: list(islice(rest, _CLIPS_A_JOB)), [])
    return list(chain.from_iterable(in_processes(partial(_hear_all, table, sensitivity), jobs)))
