"""A spectrogram, over the words that were heard in it and how well each one fitted."""

import textwrap

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from harklet_host.audio import Samples
from harklet_host.explanation.verdict import Explanation

_RANGE_DB = 70
_COLOURS = {"heard": "#2a7fb8", "not accepted": "#e08a1e"}


def draw(samples: Samples, rate: int, explanation: Explanation) -> Figure:
    seconds = len(samples) / rate
    width = min(max(10, 1.5 * seconds), 40)
    figure = Figure((width, 6), layout="constrained")
    sound, words = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    title = textwrap.fill(" ".join(explanation.sentences), int(11 * width), max_lines=5)
    sound.set_title(title, loc="left", fontsize=10, parse_math=False)

    window = rate // 40
    signal = np.pad(samples.astype(np.float64), (0, 2 * window))
    signal += np.random.default_rng(0).normal(0, 0.3, len(signal))  # zeros have no logarithm
    *_, image = sound.specgram(signal, NFFT=window, Fs=rate, noverlap=window * 4 // 5, cmap="Greys")
    loudest = max(image.get_clim()[1], _RANGE_DB - 40)
    image.set_clim(loudest - _RANGE_DB, loudest)
    sound.set_ylabel("Hz")

    for commands, colour in zip(
        (explanation.accepted, explanation.refused), _COLOURS.values(), strict=True
    ):
        for text, start, end, confidence in (word for said in commands for word in said.words):
            words.bar(start, confidence, end - start, align="edge", color=colour, edgecolor="white")
            label = f"{text}\n{confidence:.2f}"
            words.text(
                (start + end) / 2, confidence, label, ha="center", va="bottom", parse_math=False
            )
    words.set(xlim=(0, seconds), ylim=(0, 1.3), yticks=(0, 0.5, 1))
    words.set(xlabel="seconds", ylabel="each word's confidence")
    legend = [Patch(color=colour, label=name) for name, colour in _COLOURS.items()]
    figure.legend(handles=legend, loc="outside lower right", ncols=2, frameon=False)
    return figure
