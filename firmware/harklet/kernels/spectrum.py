"""From a frame of samples to the power in each mel band.

The frame's 512 real values are transformed as 256 complex ones. They are scaled so that their
magnitudes sum to less than 2**18. That sum bounds every later value, so no stage scales, and
a product with a Q12 twiddle fits 31 bits. Each is stored with a bias of 2**18.
"""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_BIAS = const(1 << 18)
_WIDE_BIAS = const(1 << 29)
_LEAST_SHIFT = const(6)
_LIMIT = const(127 << 10)  # of sum(|value| >> 7) at the least shift; the rest is for rounding


@micropython.viper
def window(x: int, at: ptr16, shape: ptr8) -> int:
    """Pre-emphasise and window the 400 samples after `at[0]`, without their DC, into `x`.

    Returns how much further than the least they were shifted right, 0 to 13.
    """
    points = x
    start = int(at)
    at = ptr16(start + 146)
    x = 0
    while int(at) - start - 658:  # the middle 256, so that an offset moves the mean by just itself
        x = x + at[0] + at[1] + at[2] + at[3] + at[4] + at[5] + at[6] + at[7]
        at = ptr16(int(at) + 16)
    dc = x >> 8

    at = ptr16(start)
    end = start + 800
    z = ptr32(points)
    total = 0
    while int(at) - end:
        x = at[0]
        x = ((x - at[1]) * -32) + x - dc  # under 2**21
        x = (x * shape[0] >> 8) + x * shape[1]  # a Q16 weight does not fit one product
        z[0] = x + _WIDE_BIAS
        total = ((x >> 31 ^ x) >> 7) + total
        at = ptr16(int(at) + 2)
        shape = ptr8(int(shape) + 2)
        z = ptr32(int(z) + 4)

    x = _LEAST_SHIFT
    while total >= _LIMIT:
        total >>= 1
        x += 1
    offset = (1 << (x - 1)) - _WIDE_BIAS
    at = ptr16(points)
    while int(at) - points - 1600:
        ptr32(at)[0] = ((ptr32(at)[0] + offset) >> x) + _BIAS
        ptr32(at)[1] = ((ptr32(at)[1] + offset) >> x) + _BIAS
        at = ptr16(int(at) + 8)
    while int(at) - points - 2048:
        ptr32(at)[0] = _BIAS
        ptr32(at)[1] = _BIAS
        at = ptr16(int(at) + 8)
    return x - _LEAST_SHIFT


@micropython.viper
def power(x: int, y: int, cosines: ptr16) -> int:
    """Untangle the real spectrum from the points at `x`, whose order is in the bytes at `y`.

    Bin k's power / 64, which is under 2**30, replaces the real part of point `order[k]`.
    """
    points = x
    order = ptr8(y)
    ptr32(points)[0] = 0
    k = 128
    while k:
        x = k
        low = ptr32((order[x] << 3) + points)
        high = ptr32((order[256 - x] << 3) + points)
        cos = cosines[x]
        sin = cosines[128 - x]
        k = x - 1
        x = low[1]
        y = high[1]
        even_im = x - y + 8  # the 8 rounds the shift by 4
        x = x + y - 2 * _BIAS
        y = high[0]
        even_re = y + low[0] + (8 - 2 * _BIAS)
        y -= low[0]
        odd_re = (x * cos + y * sin) >> 12
        odd_im = (y * cos - x * sin) >> 12
        x = (even_re + odd_re) >> 4
        y = (even_im + odd_im) >> 4
        low[0] = x * x + y * y
        x = (even_re - odd_re) >> 4
        y = (even_im - odd_im) >> 4
        high[0] = x * x + y * y
    return 0


@micropython.viper
def bands(x: int, slopes: ptr8, order: ptr8, sums: ptr32) -> int:
    """Weigh the powers at `x` into 32 bands, each as two sums: `low + (high << 16)`.

    `slopes` has 33 runs, one from each band edge to the next: a count of bins, then each bin's
    share, of 256, in the band that rises there. The rest of it goes to the band that falls.
    """
    points = x
    rise_low = rise_high = 0
    for run in range(33):
        end = slopes[0] + int(slopes)
        all_low = all_high = low = high = 0
        while int(slopes) - end:
            slopes = ptr8(int(slopes) + 1)
            halves = ptr16((order[0] << 3) + points)
            order = ptr8(int(order) + 1)
            x = halves[0]
            all_low = x + all_low
            low = x * slopes[0] + low
            x = halves[1]
            all_high = x + all_high
            high = x * slopes[0] + high
        slopes = ptr8(end + 1)
        if run:
            sums[0] = (all_low << 8) - low + rise_low
            sums[1] = (all_high << 8) - high + rise_high
            sums = ptr32(int(sums) + 8)
        rise_low = low
        rise_high = high
    return 0
