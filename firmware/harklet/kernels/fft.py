"""The FFT of the 256 complex points that `spectrum` makes, within the bounds that it states."""

from ..portable import const, micropython, ptr16, ptr32

_BIAS = const(1 << 18)


@micropython.viper
def transform(x: int, y: int) -> int:
    """A radix-4 FFT of the points at `x`, in place. The output is in digit-reversed order.

    At `y` are the cosine and sine of 1, 2 and 3 times each of 64 angles, signed, in Q12.
    """
    first = x
    table = y
    half = _BIAS
    half = (half << 12) + 2048  # rounds a product and restores its bias; too large for a literal
    quarter = 512  # bytes between a butterfly's points
    stride = 12
    while quarter >> 3:
        twiddles = ptr16(table)
        start = 0
        while start - quarter:
            cos1 = twiddles[0]
            sin1 = twiddles[1]
            cos2 = (twiddles[2] ^ 0x8000) - 0x8000
            sin2 = twiddles[3]
            cos3 = (twiddles[4] ^ 0x8000) - 0x8000
            sin3 = (twiddles[5] ^ 0x8000) - 0x8000
            twiddles = ptr16(int(twiddles) + stride)
            a = ptr32(first + start)
            end = int(a) + 2048
            while int(a) - end:
                x = quarter
                b = ptr32(int(a) + x)
                c = ptr32(int(b) + x)
                d = ptr32(int(c) + x)
                x = a[0]
                y = c[0]
                even_re = x + y
                across_re = x - y
                x = a[1]
                y = c[1]
                even_im = x + y
                across_im = x - y
                x = b[0]
                y = d[0]
                odd_re = x + y
                turned_im = y - x
                x = b[1]
                y = d[1]
                turned_re = x - y
                y += x
                x = odd_re
                a[0] = x + even_re - 3 * _BIAS
                a[1] = y + even_im - 3 * _BIAS
                x = even_re - x
                y = even_im - y
                if start:
                    c[0] = (x * cos2 + y * sin2 + half) >> 12
                    c[1] = (y * cos2 - x * sin2 + half) >> 12
                    x = across_re + turned_re
                    y = across_im + turned_im
                    b[0] = (x * cos1 + y * sin1 + half) >> 12
                    b[1] = (y * cos1 - x * sin1 + half) >> 12
                    x = across_re - turned_re
                    y = across_im - turned_im
                    d[0] = (x * cos3 + y * sin3 + half) >> 12
                    d[1] = (y * cos3 - x * sin3 + half) >> 12
                else:  # a third of the butterflies turn by no angle
                    c[0] = x + _BIAS
                    c[1] = y + _BIAS
                    x = across_re + _BIAS
                    y = across_im + _BIAS
                    b[0] = x + turned_re
                    b[1] = y + turned_im
                    d[0] = x - turned_re
                    d[1] = y - turned_im
                a = ptr32(int(d) + quarter)
            start += 8
        quarter >>= 2
        stride <<= 2
    return 0
