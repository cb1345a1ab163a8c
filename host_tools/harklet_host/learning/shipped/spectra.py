"""A cache of power spectra, one byte to a bin, from which augmented features are made."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from tqdm import tqdm

from harklet_host.audio import read
from harklet_host.model import filters

_STEPS = 6  # of a byte, for each doubling of power: 0.5 dB
_LOWEST = -2  # log2 of the power that byte 0 stands for
POWER = np.exp2(np.arange(256) / _STEPS + _LOWEST).astype(np.float32)


@dataclass(frozen=True)
class Spectra:
    """`frames` holds a row for each 10 ms. A recording's `rows` make a whole number of steps."""

    frames: NDArray[np.uint8]
    spans: dict[str, list[int]]

    def rows(self, audio: Path) -> NDArray[np.int64]:
        return np.arange(*self.spans[str(audio)], dtype=np.int64)


def spectrum(samples: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Frame `n` ends at sample `(n + 1) * HOP`, as in the firmware. Samples span 16 bits."""
    emphasised = samples[1:] - np.float32(filters.PRE_EMPHASIS) * samples[:-1]
    padded = np.pad(emphasised, (filters.WINDOW - filters.HOP + 1, filters.WINDOW))
    count = len(samples) // (filters.HOP * filters.FRAMES_PER_STEP) * filters.FRAMES_PER_STEP
    frames = np.lib.stride_tricks.sliding_window_view(padded, filters.WINDOW)[:: filters.HOP]
    windowed = frames[:count] * filters.window().astype(np.float32)
    bins = scipy.fft.rfft(windowed, filters.FFT_SIZE)[:, : filters.BINS]
    level = np.log2(bins.real**2 + bins.imag**2 + POWER[0])
    return np.asarray(np.minimum((level - _LOWEST) * _STEPS + 0.5, 255), dtype=np.uint8)


def load(name: str, recordings: list[Path], cache: Path) -> Spectra:
    """The spectra in the file `name` in `cache`, to which new recordings are added."""
    cache.mkdir(parents=True, exist_ok=True)
    data, index = cache / f"{name}.spectra", cache / f"{name}.json"
    spans: dict[str, list[int]] = json.loads(index.read_text()) if index.exists() else {}
    missing = [audio for audio in recordings if str(audio) not in spans]
    if missing:
        with data.open("ab") as out:
            out.truncate(max((end for _, end in spans.values()), default=0) * filters.BINS)
            out.seek(0, 2)
            for audio in tqdm(missing, desc=f"spectra of {name}", unit="clip", mininterval=2):
                start = out.tell() // filters.BINS
                out.write(spectrum(read(audio).astype(np.float32)).tobytes())
                spans[str(audio)] = [start, out.tell() // filters.BINS]
        index.write_text(json.dumps(spans))
    frames = np.asarray(np.memmap(data, np.uint8, "r")).reshape(-1, filters.BINS)
    return Spectra(frames, spans)
