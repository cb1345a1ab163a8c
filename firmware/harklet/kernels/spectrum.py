"""From a frame of samples to the power in each mel band. Twin: `spectrum_thumb`.

The frame's 512 real values are transformed as 256 complex ones. They are scaled so that their
magnitudes sum to less than 2**18. That sum bounds every later value, so no stage scales, and
a product with a Q12 twiddle fits 31 bits. Each is stored with a bias of 2**18.
"""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_RING = const(2176)  # samples
_BIAS = const(1 << 18)
_WIDE_BIAS = const(1 << 29)
_LEAST_SHIFT = const(6)
_LIMIT = const(127 << 10)  # of sum(|value| >> 7) at the least shift; the rest is for rounding


@micropython.viper
def window(z: ptr32, ring: ptr16, before: int, shape: ptr8) -> int:
    """Pre-emphasise and window the 400 samples after `ring[before]`, without their DC.

    Returns how much further than the least they were shifted right, 0 to 13.
    """
    first = int(z)
    dc = 0
    at = before + 73
    for _ in range(256):  # a power of two, so that an offset changes the mean by just itself
        if at >= _RING:
            at -= _RING
        dc += ring[at]
        at += 1
    dc >>= 8

    total = 0
    previous = ring[before]
    for n in range(400):
        before += 1
        if before == _RING:
            before = 0
        sample = ring[before]
        value = (sample << 5) - previous * 31 - dc  # under 2**21
        value = value * shape[1] + (value * shape[0] >> 8)  # Q16 does not fit one product
        shape = ptr8(int(shape) + 2)
        previous = sample
        z[n] = value + _WIDE_BIAS
        if value < 0:
            value = 0 - value
        total += value >> 7

    shift = _LEAST_SHIFT
    while total >= _LIMIT:
        total >>= 1
        shift += 1
    offset = (1 << (shift - 1)) - _WIDE_BIAS
    for _ in range(400):
        z[0] = ((z[0] + offset) >> shift) + _BIAS
        z = ptr32(int(z) + 4)
    while int(z) != first + 2048:
        z[0] = _BIAS
        z = ptr32(int(z) + 4)
    return shift - _LEAST_SHIFT


@micropython.viper
def transform(a: ptr32, twiddles: ptr16) -> int:
    """A radix-4 FFT in place, by decimation in frequency: the output is in digit-reversed order.

    `twiddles` holds the cosine and sine of 1, 2 and 3 times each of 64 angles, signed, in Q12.
    """
    first = int(a)
    table = int(twiddles)
    half = _BIAS
    half = (half << 12) + 2048  # rounds a product and restores its bias; too large for a literal
    quarter = 512  # bytes between a butterfly's points
    stride = 12
    while quarter >= 8:
        twiddles = ptr16(table)
        start = 0
        while start < quarter:
            cos1 = twiddles[0]
            sin1 = twiddles[1]
            cos2 = (twiddles[2] ^ 0x8000) - 0x8000
            sin2 = twiddles[3]
            cos3 = (twiddles[4] ^ 0x8000) - 0x8000
            sin3 = (twiddles[5] ^ 0x8000) - 0x8000
            twiddles = ptr16(int(twiddles) + stride)
            a = ptr32(first + start)
            while int(a) - first < 2048:
                b = ptr32(int(a) + quarter)
                c = ptr32(int(b) + quarter)
                d = ptr32(int(c) + quarter)
                even_re = a[0] + c[0]
                even_im = a[1] + c[1]
                odd_re = b[0] + d[0]
                odd_im = b[1] + d[1]
                across_re = a[0] - c[0]
                across_im = a[1] - c[1]
                turned_re = b[1] - d[1]
                turned_im = d[0] - b[0]
                a[0] = even_re + odd_re - 3 * _BIAS
                a[1] = even_im + odd_im - 3 * _BIAS
                re = even_re - odd_re
                im = even_im - odd_im
                c[0] = (re * cos2 + im * sin2 + half) >> 12
                c[1] = (im * cos2 - re * sin2 + half) >> 12
                re = across_re + turned_re
                im = across_im + turned_im
                b[0] = (re * cos1 + im * sin1 + half) >> 12
                b[1] = (im * cos1 - re * sin1 + half) >> 12
                re = across_re - turned_re
                im = across_im - turned_im
                d[0] = (re * cos3 + im * sin3 + half) >> 12
                d[1] = (im * cos3 - re * sin3 + half) >> 12
                a = ptr32(int(d) + quarter)
            start += 8
        quarter >>= 2
        stride <<= 2
    return 0


@micropython.viper
def power(z: ptr32, order: ptr8, cosines: ptr16) -> int:
    """Untangle the real spectrum. Bin k's power / 64, under 2**30, replaces `z[2 * order[k]]`."""
    z[0] = 0
    for k in range(1, 129):
        low = ptr32(int(z) + (order[k] << 3))
        high = ptr32(int(z) + (order[256 - k] << 3))
        even_re = low[0] + high[0] + (8 - 2 * _BIAS)  # the 8 rounds the shift by 4
        even_im = low[1] - high[1] + 8
        re = low[1] + high[1] - 2 * _BIAS
        im = high[0] - low[0]
        cos = cosines[k]
        sin = cosines[128 - k]
        odd_re = (re * cos + im * sin) >> 12
        odd_im = (im * cos - re * sin) >> 12
        re = (even_re + odd_re) >> 4
        im = (even_im + odd_im) >> 4
        low[0] = re * re + im * im
        re = (even_re - odd_re) >> 4
        im = (even_im - odd_im) >> 4
        high[0] = re * re + im * im
    return 0


@micropython.viper
def bands(slopes: ptr8, order: ptr8, z: ptr32, sums: ptr32) -> int:
    """Weigh the powers into 32 bands, each as a low and a high sum: `low + (high << 15)`.

    `slopes` has 33 runs, one from each band edge to the next: a count of bins, then each bin's
    share, of 256, in the band that rises there. The rest of it goes to the band that falls.
    """
    rise_low = 0
    rise_high = 0
    for run in range(33):
        count = slopes[0]
        slopes = ptr8(int(slopes) + 1)
        all_low = 0
        all_high = 0
        low = 0
        high = 0
        for n in range(count):
            value = z[order[n] << 1]
            share = slopes[n]
            part = value & 0x7FFF
            all_low += part
            low += part * share
            part = value >> 15
            all_high += part
            high += part * share
        slopes = ptr8(int(slopes) + count)
        order = ptr8(int(order) + count)
        if run:
            sums[0] = rise_low + (all_low << 8) - low
            sums[1] = rise_high + (all_high << 8) - high
            sums = ptr32(int(sums) + 8)
        rise_low = low
        rise_high = high
    return 0
