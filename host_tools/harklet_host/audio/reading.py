"""Reads a file: decode, mix down, resample, round."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import numpy as np

from harklet_host.audio.decoding import Block, decode
from harklet_host.audio.downmix import Downmix
from harklet_host.audio.resampling import resample_blocks
from harklet_host.audio.samples import RATE, TELEPHONE_RATE, Samples, Signal, to_samples
from harklet_host.files import FilePath


def read(path: FilePath, rate: int = RATE) -> Samples:
    """The whole file."""
    return np.concatenate(list(stream(path, rate)))


def stream(path: FilePath, rate: int = RATE) -> Iterator[Samples]:
    """The file block by block, in constant memory."""

    @cache
    def downmix(channels: int) -> Downmix:
        return Downmix(decode(path), channels)

    def mono(block: Block) -> Signal:
        if len(block.channels) == 1 and not block.unbounded:
            return block.channels.ravel()
        return downmix(len(block.channels))(block.channels)

    for own_rate, blocks in groupby(decode(path), lambda block: block.rate):
        yield from map(to_samples, resample_blocks(map(mono, blocks), own_rate, rate))


def listening_rate(path: FilePath) -> int:
    """The rate at which a board would be given this audio."""
    return TELEPHONE_RATE if next(decode(path)).rate == TELEPHONE_RATE else RATE
