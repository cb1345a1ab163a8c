"""From a frame of samples to the power in each mel band.

The frame's 512 real values are transformed as 256 complex ones. They are scaled so that their
magnitudes sum to less than 2**18. That sum bounds every later value, so no stage scales, and
a product with a Q12 twiddle fits 31 bits.
"""

from ..kernel_language import Array, Struct, i16, i32, kernel, u8, u16, unrolled, walk
from .fft import POINTS, Point

BANDS = 32
FIRST_BIN = 4  # those below are in no band

_FRAME = 400  # samples
_LEAST_SHIFT = 6
_LIMIT = 127 << 10  # of sum(|value| >> 7) at the least shift; the rest is for rounding


class Band(Struct):
    """A power of `low + (high << 16)`."""

    low: i32
    high: i32


class Weight(Struct):
    """Q16, by bytes, since a product with all of it would not fit."""

    low: u8
    high: u8


@kernel
def window(values: Array[i32], samples: Array[i16], shape: Array[Weight]) -> int:
    """Pre-emphasise and window the 400 samples after `samples[0]`, without their DC.

    `shape` is the window's first half. Returns how much further than the least they were
    shifted right, 0 to 13.
    """
    dc = 0
    middle = samples + 73  # 256 of them, so that an offset moves their mean by just itself
    middle_end = middle + 256
    while middle != middle_end:
        for k in unrolled(4):
            dc += middle[k]
        middle += 4
    dc >>= 8

    total, predicted = 0, 31 * samples[0] + dc
    out, weight, direction = values, shape, 1
    for _ in range(2):  # up the window, then down it
        for place, sample in walk(_FRAME // 2, out, samples + 1):
            scaled = sample[0] << 5
            value = scaled - predicted  # under 2**21
            predicted = scaled - sample[0] + dc
            place[0] = value = (value * weight[0].low >> 8) + value * weight[0].high
            total += (value >> 31 ^ value) >> 7
            weight += direction
        out, samples, weight, direction = out + _FRAME // 2, samples + _FRAME // 2, weight + -1, -1

    shift = _LEAST_SHIFT
    while total >= _LIMIT:
        total >>= 1
        shift += 1
    half, frame_end, end = 1 << shift - 1, values + _FRAME, values + 2 * POINTS
    while values != frame_end:
        for k in unrolled(4):
            values[k] = values[k] + half >> shift
        values += 4
    while values != end:
        for k in unrolled(4):
            values[k] = 0
        values += 4
    return shift - _LEAST_SHIFT


@kernel
def power(points: Array[Point], order: Array[u8], cosines: Array[u16]) -> None:
    """Split the complex spectrum into the real one. `order` undoes the digit reversal.

    Bin k's power / 64, which is under 2**30, replaces the real part of point `order[k]`.
    """
    points[0].re = 0
    for k in range(1, POINTS // 2 + 1):
        low, high = points[order[k]], points[order[POINTS - k]]
        even_re, across_re = high.re + low.re + 8, high.re - low.re  # the 8 rounds a shift by 4
        even_im, across_im = low.im - high.im + 8, low.im + high.im
        cos, sin = cosines[k], cosines[POINTS // 2 - k]
        odd_re = across_im * cos + across_re * sin >> 12
        odd_im = across_re * cos - across_im * sin >> 12
        low.re = _squared(even_re + odd_re >> 4, even_im + odd_im >> 4)
        high.re = _squared(even_re - odd_re >> 4, even_im - odd_im >> 4)


def _squared(re: int, im: int) -> int:
    return re * re + im * im


@kernel
def mel_filter(
    points: Array[Point], order: Array[u8], slopes: Array[u8], bands: Array[Band]
) -> None:
    """Weigh the powers into triangular bands. `bands` has a spare one at each end.

    `slopes` has 33 runs, one from each band edge to the next: a count of bins, then each bin's
    share, of 256, in the band that rises there. The rest of it goes to the band that falls.
    """
    order += FIRST_BIN
    for band in walk(BANDS + 1, bands):
        count = slopes[0]
        all_low = all_high = low = high = 0
        for place, share in walk(count, order, slopes + 1):
            halves = Array[u16](points + place[0])
            all_low += halves[0]
            low += halves[0] * share[0]
            all_high += halves[1]
            high += halves[1] * share[0]
        order += count
        slopes += count + 1
        falling, rising = band[0], band[1]
        falling.low += (all_low << 8) - low
        falling.high += (all_high << 8) - high
        rising.low, rising.high = low, high
