"""Held-out recordings as a board might hear them: in noise, on the telephone, alone or far off."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal
from tqdm import tqdm

from harklet_host import audio
from harklet_host.compiler import lexicon
from harklet_host.evaluation.muffling import muffle
from harklet_host.evaluation.noise import Noise
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.evaluation.replay import Replay, score
from harklet_host.learning.calibration.trials import Said
from harklet_host.model.acoustic import Model

_TELEPHONE = signal.butter(6, (300, 3400), "bandpass", fs=audio.RATE, output="sos")
_SCENES = 3  # of each sentence
_LONGEST_SENTENCE = 20  # words
_SHORTEST_WORD = 0.3  # seconds: a quicker one does not sound as if it were said alone
_MOST_WORDS = 300  # of those that were said alone, and twice that of those cut out
_FADE = 320  # samples
_SOUND_SECONDS = 20  # of each noise, in the talk

_read = cache(audio.read)


@dataclass(frozen=True)
class Recordings:
    """With their texts. The model must never have heard the speakers of `speech`."""

    speech: list[tuple[Path, str]]
    talk: list[tuple[Path, str]]
    sounds: list[Path]


@dataclass(frozen=True)
class Scenes:
    sentences: list[Said]
    words: list[Said]
    talk: list[Said]  # and noise, which has no words
    muffled: list[Said]


class Stage:
    def __init__(self, model: Model, sounds: list[Path], rng: random.Random) -> None:
        self._model, self._sounds, self._rng = model, sounds, rng
        self._table = phrases_table([("yes",)], model)

    def plain(self, words: tuple[str, ...], samples: audio.Samples) -> Said:
        return Said(words, list(score(self._table, [samples])))

    def anywhere(self, words: tuple[str, ...], samples: audio.Samples) -> Said:
        rng = self._rng
        if rng.random() < 0.5 and (noise := _read(rng.choice(self._sounds))).any():
            samples = Noise(noise, rng.uniform(6, 26), rng.getrandbits(32)).add_to(samples)
        if rng.random() < 0.15:
            samples = audio.to_samples(signal.sosfilt(_TELEPHONE, samples.astype(np.float64)))
        return self.plain(words, samples)

    def cut_words(self, said: Said, samples: audio.Samples) -> Iterator[tuple[str, audio.Samples]]:
        """The corpora say few words alone, and the model knows those few too well."""
        for command in Replay(phrases_table([said.words], self._model)).hear(said.steps):
            for word, start, end, _ in command.words:
                piece = samples[round(start * audio.RATE) : round((end + 0.02) * audio.RATE)]
                if len(piece) >= _SHORTEST_WORD * audio.RATE:
                    from_an_end = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1])
                    faded = piece * np.minimum(from_an_end / _FADE, 1)
                    yield word, audio.to_samples(np.pad(faded, audio.RATE // 4))


def set_scenes(model: Model, recordings: Recordings, rng: random.Random) -> Scenes:
    stage = Stage(model, recordings.sounds, rng)
    sentences: list[Said] = []
    alone: list[tuple[str, audio.Samples]] = []
    cut: list[tuple[str, audio.Samples]] = []
    for path, text in tqdm(recordings.speech, "hearing speech", unit="clip", mininterval=5):
        words = tuple(lexicon.spoken(text))
        if len(words) == 1:
            alone.append((words[0], audio.read(path)))
        elif len(words) <= _LONGEST_SENTENCE:
            samples = audio.read(path)
            sentences += [stage.anywhere(words, samples) for _ in range(_SCENES)]
            cut += stage.cut_words(sentences[-1], samples)
    single = rng.sample(alone, min(len(alone), _MOST_WORDS))
    single += rng.sample(cut, min(len(cut), 2 * _MOST_WORDS))
    talk = [
        stage.plain(tuple(lexicon.spoken(text)), audio.read(path))
        for path, text in tqdm(recordings.talk, "hearing talk", unit="clip", mininterval=5)
    ]
    talk += sentences[::_SCENES]
    sounds = (_read(path)[: _SOUND_SECONDS * audio.RATE] for path in recordings.sounds[::2])
    talk += [stage.plain((), sound) for sound in sounds]
    words_alone = [stage.anywhere((word,), sound) for word, sound in single]
    muffled = [
        stage.plain(tuple(lexicon.spoken(text)), muffle(audio.read(path), rng.getrandbits(32)))
        for path, text in (recordings.talk + recordings.speech)[::3]
    ]
    return Scenes(sentences, words_alone, talk, muffled)
