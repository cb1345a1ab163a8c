"""Made-up words from a formant synthesiser, and a model of them that is trained once."""

import functools

import numpy as np
from scipy import signal

from harklet_host import audio
from harklet_host.learning.classic.training import train
from harklet_host.learning.personal.takes import make_take

FORMANTS = {
    "a": (750, 1250, 2600),
    "e": (500, 1900, 2600),
    "i": (290, 2300, 3100),
    "o": (500, 850, 2500),
    "u": (300, 700, 2300),
    "h": (2200, 3000, 3600),  # a hiss
}
# Each word as it is written, and its sounds. Two differ only in an accent.
WORDS = {"свет": "hia", "灯": "eou", "má": "auh", "mà": "uae", "schön": "ohi"}
GRAMMAR = "public <say> = (Свет | 灯 | má | mà | schön) {word}; public <both> = má 灯;"


def say(sounds, seed=0, size=1.0, margin=0.3):
    """`size` scales the formants, as another throat would."""
    random = np.random.default_rng([seed, *sounds.encode()])
    period, scale, parts = random.integers(105, 135), size * random.uniform(0.97, 1.03), []
    for sound in sounds:
        time = np.arange(round(audio.RATE * random.uniform(0.12, 0.17)))
        part = random.normal(size=len(time)) if sound == "h" else 1.0 * (time % period == 0)
        for hz in FORMANTS[sound]:
            poles = [1, -2 * 0.975 * np.cos(2 * np.pi * hz * scale / audio.RATE), 0.975**2]
            part = signal.lfilter([1], poles, part)
        parts.append(
            (part - part.mean()) / part.std() * signal.get_window(("tukey", 0.2), len(part))
        )
    speech = np.pad(np.concatenate(parts), round(margin * audio.RATE))
    return audio.to_samples(random.uniform(800, 2500) * speech + random.normal(0, 8, len(speech)))


def takes(seeds=range(5), size=1.0):
    return [
        make_take(f"{word}{seed}", (word,), say(sounds, seed, size))
        for word, sounds in WORDS.items()
        for seed in seeds
    ]


@functools.cache
def model():
    return train(takes()).model
