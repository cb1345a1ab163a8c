"""Held-out speech as a board might hear them: near or far, in noise or talk, or by telephone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import numpy as np
from scipy import signal
from tqdm import tqdm

from harklet_host import audio
from harklet_host.compiler import lexicon
from harklet_host.compiler.grammar.gc_control import no_collection
from harklet_host.evaluation.phrases import Words, phrases_table
from harklet_host.evaluation.replay import Replay, score
from harklet_host.learning.arrays import Floats
from harklet_host.learning.calibration.trials import Said
from harklet_host.learning.scenes.backgrounds import loudest_power
from harklet_host.learning.scenes.maker import Conditions, SceneMaker, Surroundings
from harklet_host.learning.scenes.muffling import muffle
from harklet_host.model.acoustic import Model

_NEAR = Conditions(room=0, talker=0, noises=(0.5, 0), noise_db=(6, 12, 32), chime=0, clipping=0)
_FAR = replace(_NEAR, room=1, noises=(0.8, 0), noise_db=(10, 18, 40))
_BESIDE_A_TALKER = replace(_FAR, room=0.2, talker=1, talker_db=(8, 10, 22), noises=(0.2, 0))
_CONDITIONS = _NEAR, _NEAR, _NEAR, _FAR, _FAR, _BESIDE_A_TALKER
_AROUND_SPEECH = 0, audio.RATE // 3  # samples before and after, for its echo
_AROUND_A_TALKER = 3 * audio.RATE, 3 * audio.RATE // 2
_AFTER_TALK = 0.15  # the share of the rest that follow a pause in talk as loud as themselves
_PAUSE_SECONDS = 0.4, 1.5
_IN_A_ROW = 3  # recordings, in a stretch of talk across a room
_MUFFLED_EVERY = 8
_TELEPHONE = signal.butter(6, (300, 3400), "bandpass", fs=audio.RATE, output="sos")
_TELEPHONE_SHARE = 0.25  # of the near scenes
_LOUDEST_RMS = 3000  # LSB
_SCENES = 3  # of each sentence
_LONGEST_SENTENCE = 20  # words
_SHORTEST_WORD = 0.3  # seconds: a quicker one does not sound as if it were said alone
_MOST_WORDS = 300  # of those that were said alone, and three times that of those cut out
_FADE = 320  # samples
_SOUND_SAMPLES = 20 * audio.RATE  # of each noise, in the talk


@dataclass(frozen=True)
class Recordings:
    """With their texts. The model must never have heard the speakers of `speech`."""

    speech: list[tuple[Path, str]]
    talk: list[tuple[Path, str]]


@dataclass(frozen=True)
class Scenes:
    sentences: list[Said]
    words: list[Said]
    talk: list[Said]  # single sentences; and noise, which has no words
    chatter: list[Said]  # unbroken talk, near and across a room
    muffled: list[Said]


def _levelled(samples: audio.Samples) -> Floats:
    sound = samples.astype(np.float32)
    return np.asarray(sound / loudest_power(sound) ** 0.5, np.float32)


class _Hearing:
    def __init__(self, model: Model, surroundings: Surroundings, rng: np.random.Generator) -> None:
        self._model, self._rng = model, rng
        self._table, self._maker = phrases_table([("yes",)], model), SceneMaker(surroundings, rng)
        self.earlier: audio.Samples | None = None  # a sentence that others may follow

    def as_recorded(self, words: Words, samples: audio.Samples) -> Said:
        return self.unbroken(words, [samples])

    def unbroken(self, words: Words, sounds: Iterable[audio.Samples]) -> Said:
        return Said(words, list(score(self._table, sounds)))

    def talk(self, recordings: Recordings) -> tuple[list[Said], Said]:
        """Sentences of changing voices, unbroken: near and across a room; and muffled."""
        spoken = [each for each in recordings.speech + recordings.talk if " " in each[1]]
        shuffled = [spoken[number] for number in self._rng.permutation(len(spoken))]
        talk = list(_read(shuffled, "talk"))
        words, sounds = tuple(chain.from_iterable(w for w, _ in talk)), [own for _, own in talk]
        rows = (sounds[at : at + _IN_A_ROW] for at in range(0, len(sounds), 2 * _IN_A_ROW))
        far = (self._across_a_room(np.concatenate(row)) for row in rows)
        muffled = self.unbroken((), map(muffle, sounds[::_MUFFLED_EVERY], count()))
        return [self.unbroken(words, sounds), self.unbroken(words, far)], muffled

    def _across_a_room(self, samples: audio.Samples) -> audio.Samples:
        return audio.to_samples(_LOUDEST_RMS * self._maker.scene(_levelled(samples), _FAR).samples)

    def in_a_scene(self, words: Words, samples: audio.Samples) -> Said:
        conditions = _CONDITIONS[self._rng.integers(len(_CONDITIONS))]
        around = _AROUND_A_TALKER if conditions.talker else _AROUND_SPEECH
        speech, start = np.pad(_levelled(samples), around), around[0]
        if not conditions.talker and self.earlier is not None and self._rng.random() < _AFTER_TALK:
            pause = round(self._rng.uniform(*_PAUSE_SECONDS) * audio.RATE)
            earlier = np.pad(_levelled(self.earlier)[-_AROUND_A_TALKER[0] :], (0, pause))
            speech, start = np.concatenate([earlier, speech]), len(earlier)
        sound = self._maker.scene(speech, conditions).samples
        if conditions is _NEAR and self._rng.random() < _TELEPHONE_SHARE:
            sound = signal.sosfilt(_TELEPHONE, sound)
        said = self.as_recorded(words, audio.to_samples(_LOUDEST_RMS * sound))
        return replace(said, span=(start / audio.RATE, (start + len(samples)) / audio.RATE))

    def cut_words(
        self, words: Words, samples: audio.Samples
    ) -> Iterator[tuple[str, audio.Samples]]:
        """The corpora say few words alone, and the model knows those few too well."""
        steps = self.as_recorded(words, samples).steps
        for command in Replay(phrases_table([words], self._model)).hear(steps):
            for word, start, end, _ in command.words:
                piece = samples[round(start * audio.RATE) : round((end + 0.02) * audio.RATE)]
                if len(piece) >= _SHORTEST_WORD * audio.RATE:
                    from_an_end = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1])
                    faded = piece * np.minimum(from_an_end / _FADE, 1)
                    yield word, audio.to_samples(np.pad(faded, audio.RATE // 4))


def _read(recordings: list[tuple[Path, str]], name: str) -> Iterator[tuple[Words, audio.Samples]]:
    for path, text in tqdm(recordings, f"hearing {name}", unit="clip", mininterval=5):
        yield tuple(lexicon.spoken(text)), audio.read(path)


@no_collection()
def set_scenes(model: Model, recordings: Recordings, surroundings: Surroundings) -> Scenes:
    rng = np.random.default_rng(0)
    hearing, scenes = _Hearing(model, surroundings, rng), Scenes([], [], [], [], [])
    alone: list[tuple[str, audio.Samples]] = []
    cut: list[tuple[str, audio.Samples]] = []
    for number, (words, samples) in enumerate(_read(recordings.speech, "speech")):
        if len(words) == 1:
            alone.append((words[0], samples))
        elif len(words) <= _LONGEST_SENTENCE:
            scenes.sentences.extend(hearing.in_a_scene(words, samples) for _ in range(_SCENES))
            if number % 2:
                cut += hearing.cut_words(words, samples)
            else:
                scenes.muffled.append(hearing.as_recorded(words, muffle(samples, number)))
            hearing.earlier = samples
    for single, most in (alone, _MOST_WORDS), (cut, 3 * _MOST_WORDS):
        for number in rng.permutation(len(single))[:most]:
            word, samples = single[number]
            scenes.words.append(hearing.in_a_scene((word,), samples))
    chatter, muffled = hearing.talk(recordings)
    scenes.chatter.extend(chatter)
    scenes.muffled.append(muffled)
    scenes.talk.extend(scenes.sentences[::_SCENES])
    if noises := surroundings.noises:
        for number in range(0, len(noises), 2):
            scenes.talk.append(hearing.as_recorded((), noises[number][:_SOUND_SAMPLES].copy()))
    return scenes
