"""Mixes channels down to one, so that what is on any of them can be heard."""

from collections.abc import Iterable

import numpy as np

from harklet_host.audio.decoding import Block
from harklet_host.audio.samples import FULL_SCALE, Signal


class Downmix:
    """A sum of the channels, at the level of the loudest, fitted to the given blocks.

    Inverted channels are turned over, so that they do not cancel. Floating-point audio that
    passes full scale is scaled back to it.
    """

    def __init__(self, blocks: Iterable[Block], count: int) -> None:
        products, sums = np.zeros((count, count)), np.zeros(count)
        length, peak = 0, float(FULL_SCALE)
        for block in blocks:
            if len(block.channels) == count:
                channels = block.channels.astype(np.float64)
                products += channels @ channels.T
                sums += channels.sum(axis=1)
                length += channels.shape[1]
                if block.unbounded:
                    peak = max(peak, np.abs(channels).max())
        means = sums / length
        covariance = products / length - np.outer(means, means)
        levels = np.sqrt(covariance.diagonal().clip(0))
        signs = np.where(covariance[levels.argmax()] < 0, -1, 1)
        gain = levels.max() / levels.sum() if levels.any() else 1
        self._weights = (signs * gain * FULL_SCALE / peak).astype(np.float32)
        # A microphone that is not connected may be stuck far from zero.
        self._offset = np.float32(self._weights @ means if count > 1 else 0)

    def __call__(self, channels: Signal) -> Signal:
        mixed: Signal = self._weights @ channels - self._offset
        return mixed
