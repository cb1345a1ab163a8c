"""The classic scorer's loops: cepstra, the nearest codebook entry, and sums of costs."""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i32, kernel, u8, u16
from ..table import table_format
from .features import FEATURES_OFFSET, FRAME_FEATURES, FRAMES, Analysis

CEPSTRA = table_format.CEPSTRA  # the first two are the energy and the height
ENTRIES = table_format.CODEBOOK_ENTRIES  # each a pair of bytes
SHIFT = 10  # of the basis

HEIGHT = 31  # the feature, a frame's highest band, whose place the height takes
TALLEST = 96  # 36 dB
_FLOOR_RISE = 512  # in Q13 of log2, for each step: 6 dB a second


class Vector(Struct):
    """Of the step before the newest. 128 stands for zero."""

    cepstra: Annotated[Array[u8], CEPSTRA]
    deltas: Annotated[Array[u8], CEPSTRA]
    double_deltas: Annotated[Array[u8], CEPSTRA]
    newest: Annotated[Array[u8], CEPSTRA]
    started: u8


@kernel
def measure_height(floor: Array[i32], features: Array[u8]) -> None:
    """Write how far this step stands above the noise floor. `floor` holds that, or 0 at first.

    The energy is against the latest peak, so by it a room's own noise is as loud as a word.
    """
    peak = Array[i32](features, Analysis.peak - FEATURES_OFFSET)[0]
    level = (features[32] + features[65] + features[98]) * 341 + peak
    room = floor[0] if floor[0] else level
    floor[0] = room = room + min(level - room >> 1, _FLOOR_RISE)
    for frame in range(FRAMES):
        features[frame * FRAME_FEATURES + HEIGHT] = 128 + clamp(level - room >> 10, 0, TALLEST)


@kernel
def describe(vector: Vector, features: Array[u8], basis: Array[u16]) -> None:
    """Take a step's three frames, and make the vector of the step before.

    The basis is in offset binary, so a sum is at most 33 * 2**15 * 384, which is under 2**29.
    """
    for index in range(CEPSTRA):
        total = 0
        for band in range(FRAME_FEATURES):
            frames = features + band
            level = frames[0] + frames[FRAME_FEATURES] + frames[2 * FRAME_FEATURES] - 3 * 128
            total += level * (basis[index * FRAME_FEATURES + band] - 0x8000)
        new = middle = old = _to_byte(total >> SHIFT)
        if vector.started:
            middle, old = vector.newest[index], vector.cepstra[index]
        vector.newest[index], vector.cepstra[index] = new, middle
        vector.deltas[index] = _to_byte(new - old)
        vector.double_deltas[index] = _to_byte(new + old - 2 * middle)
    vector.started = 1


def _to_byte(value: int) -> int:
    return clamp(value + 128, 0, 255)


@kernel
def add_costs(totals: Array[u16], stream: Array[u8], pair: Array[u8], row_bytes: int) -> None:
    """Find the entry nearest to `pair`, and add its row: 4 bits for each senone, low bits first."""
    nearest, least = 0, 1 << 20
    for entry in range(ENTRIES):
        across, up = stream[2 * entry] - pair[0], stream[2 * entry + 1] - pair[1]
        distance = across * across + up * up
        if distance < least:
            nearest, least = entry, distance
    row = stream + (2 * ENTRIES + nearest * row_bytes)
    for n in range(row_bytes):
        totals[2 * n] += row[n] & 15
        totals[2 * n + 1] += row[n] >> 4


@kernel
def finish(
    totals: Array[u16], costs: Array[u8], biases: Array[u8], senones: int, silences: int
) -> None:
    """Costs against the best senone; silence takes the least of the first few. Clears `totals`.

    A total is at most 16 * 15 + 255.
    """
    best = 0xFFFF
    for senone in range(senones):
        totals[senone] += biases[senone]
        best = min(best, totals[senone])
    for senone in range(senones):
        costs[senone] = min(totals[senone] - best, 255)
        totals[senone] = 0
    for senone in range(silences):
        costs[0] = min(costs[0], costs[senone])
