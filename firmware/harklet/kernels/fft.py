"""The FFT of the 256 complex points that `spectrum` makes, within the bounds that it states."""

from typing import Annotated

from ..kernel_language import Array, Struct, i16, i32, kernel, u8, u16, walk

POINTS = 256


class Point(Struct):
    re: i32
    im: i32


class Group(Struct):
    points: Annotated[Array[Point], 4]


class Twiddle(Struct):
    cos: i16  # Q12
    sin: i16


class Tables(Struct):
    """Made again in each step, on the stack, so that they take no heap."""

    twiddles: Annotated[Array[Twiddle], 3 * POINTS // 4]  # for 1, 2 and 3 times each of 64 angles
    order: Annotated[Array[u8], POINTS]  # each index, with its four base-4 digits reversed


@kernel
def make_tables(tables: Tables, cosines: Array[u16]) -> None:
    """`cosines` has a right angle in 128 steps, in Q12."""
    for times in range(1, 4):
        twiddle, angle = tables.twiddles + (times - 1), 0
        while angle < 128 * times:
            rest = angle & 127
            cos, sin = cosines[rest], cosines[128 - rest]
            if angle >= 256:
                cos, sin = -cos, -sin
            elif angle >= 128:
                cos, sin = -sin, cos
            twiddle[0].cos, twiddle[0].sin = cos, sin
            twiddle += 3
            angle += 2 * times
    for n in range(POINTS // 4):  # four at a time, which differ in their top digit alone
        digits = (n & 3) << 4 | n & 12 | n >> 4
        Array[i32](tables.order)[n] = digits * 0x01010101 | 0x40 << 8 | 0x80 << 16 | -0x40 << 24


@kernel
def transform(points: Array[Point], twiddles: Array[Twiddle]) -> None:
    """Radix 4, by decimation in frequency, in place. The output is in digit-reversed order."""
    quarter, stride = POINTS // 4, 3
    while quarter > 1:
        for angle in range(quarter):
            rotating_butterflies(points + angle, quarter, twiddles + angle * stride)
        quarter >>= 2
        stride <<= 2
    for group in walk(POINTS // 4, Array[Group](points)):
        _butterfly(group[0].points, 1, twiddles, 0)


def rotating_butterflies(points: Array[Point], quarter: int, twiddles: Array[Twiddle]) -> None:
    end = points + POINTS
    while True:
        points = _butterfly(points, quarter, twiddles, 1)
        if points == end:
            break


def _butterfly(
    a: Array[Point], quarter: int, twiddles: Array[Twiddle], rotating: int
) -> Array[Point]:
    """On four points that lie `quarter` apart. Returns the next butterfly's first point."""
    b = a + quarter
    c = b + quarter
    d = c + quarter
    ac_re, across_re = a[0].re + c[0].re, a[0].re - c[0].re
    ac_im, across_im = a[0].im + c[0].im, a[0].im - c[0].im
    bd_re, turned_im = b[0].re + d[0].re, d[0].re - b[0].re
    bd_im, turned_re = b[0].im + d[0].im, b[0].im - d[0].im
    a[0].re, a[0].im = ac_re + bd_re, ac_im + bd_im
    _put(c[0], ac_re - bd_re, ac_im - bd_im, twiddles[1], rotating)
    _put(b[0], across_re + turned_re, across_im + turned_im, twiddles[0], rotating)
    _put(d[0], across_re - turned_re, across_im - turned_im, twiddles[2], rotating)
    return d + quarter


def _put(point: Point, re: int, im: int, by: Twiddle, rotating: int) -> None:
    if rotating:
        re, im = re * by.cos + 2048 + im * by.sin >> 12, im * by.cos + 2048 - re * by.sin >> 12
    point.re, point.im = re, im
