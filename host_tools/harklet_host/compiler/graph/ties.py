"""Writes a model's state tying as the section that `harklet.table.graph_format.Ties` describes."""

import struct
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from harklet.table import graph_format
from harklet_host.errors import HarkletError
from harklet_host.model.units import Units

NO_TIES = struct.pack("<HH2x", 0, 0)  # for a graph that has no phones
_UNKNOWN_CONTEXTS = 3  # how many senones beside silence's stand for unknown speech


def unknown_contexts(units: Units) -> range:
    """They follow the phones. A model whose phones sound the same in any context has none."""
    has_contexts = np.ptp(units.first, axis=1).any() or np.ptp(units.second, axis=1).any()
    return range(len(units.phones), len(units.phones) + _UNKNOWN_CONTEXTS * bool(has_contexts))


def write_ties(units: Units, with_unknown: bool) -> bytes:
    more = len(unknown_contexts(units)) * with_unknown
    halves = np.stack([_with_unknown(units.first, more), _with_unknown(units.second, more)], 1)
    senones = halves.min(axis=2)
    variants = halves - senones[:, :, None]
    bits = int(variants.max()).bit_length()
    if bits > graph_format.MAX_VARIANT_BITS:
        raise HarkletError(
            "the model's senones for one half of a phone must lie within "
            f"{1 << graph_format.MAX_VARIANT_BITS} of each other; it is damaged"
        )
    pairs = variants[:, 1] | variants[:, 0].T << bits
    stream = (pairs[:, :, None] >> np.arange(2 * bits) & 1).astype(np.uint8)
    packed = np.packbits(stream, bitorder="little").tobytes().ljust(stream.size // 8 + 2, b"\0")
    return b"".join(
        [struct.pack("<HH", len(halves), bits), senones.astype("<u2").tobytes(), packed]
    )


def _with_unknown(senones: NDArray[np.uint16], more: int) -> NDArray[np.uint16]:
    """For unknown speech, the senones that most contexts share, other than silence's."""
    count = len(senones)
    padded = np.pad(senones, (0, more))
    for row in padded[:count] if more else ():
        silent = row[graph_format.SILENCE]
        others = Counter(senone for senone in row[:count].tolist() if senone != silent)
        commonest = [senone for senone, _ in others.most_common(more)]
        row[count:] = commonest + [silent] * (more - len(commonest))
    return padded
