"""Changes the sample rate, with FFmpeg's windowed sinc filter."""

from collections.abc import Iterable, Iterator

import av
import numpy as np

from harklet_host.audio.samples import Samples, Signal, to_samples

_TAPS = 96  # at the lower of the two rates
_FILTER = {"filter_size": str(_TAPS), "cutoff": "0.96"}  # flat to 7.2 kHz at 16 kHz, and no aliases


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    if rate == new_rate:
        return samples
    blocks = resample_blocks([samples.astype(np.float32)], rate, new_rate)
    return to_samples(np.concatenate(list(blocks)))


def resample_blocks(blocks: Iterable[Signal], rate: int, new_rate: int) -> Iterator[Signal]:
    """The result lasts as long as the input, to the nearest sample, and is not delayed."""
    if rate == new_rate:
        yield from blocks
        return
    resampler = av.AudioResampler("flt", "mono", new_rate, options=_FILTER, threads=1)

    def convert(block: Signal) -> Signal:
        frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
        frame.rate = rate
        parts = [part.to_ndarray()[0] for part in resampler.resample(frame)]
        return np.concatenate([np.zeros(0, np.float32), *parts])

    taken = given = 0
    for block in filter(len, blocks):
        converted = convert(block)
        taken += len(block)
        given += len(converted)
        yield converted
    # Silence pushes out what the filter still holds.
    silence = np.zeros(_TAPS * (rate // new_rate + 1), np.float32)
    yield convert(silence)[: round(taken * new_rate / rate) - given]
