"""Makes a dense layer's input: a list of the activations that are not zero.

Each entry is two words: the activation, and how many bytes its column's weights lie after the
last entry's. An entry with no activation ends a run, whose magnitudes sum to at most _RUN. It
ends the list too if it moves on at all. A stream is 16 bits a channel, biased by 2**15.
"""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_RUN = const(1057)  # times the largest code, 31, this fits 16 signed bits
_BIAS = const(0x8000)


@micropython.viper
def gather(x: int, entries: ptr32, values: ptr8, wide: int) -> int:
    """List `x` values, clamped to -127..127: biased bytes or, if `wide`, a stream."""
    end = (x << wide) + int(values)
    room = _RUN
    gap = 0
    while int(values) - end:
        x = ptr16(values)[0] - _BIAS if wide else values[0] - 128
        values = ptr8(int(values) + wide + 1)
        if x:
            sign = x >> 31 | 1
            x *= sign
            if x >> 7:
                x = 127
            room -= x
            if room >> 31:
                room = _RUN - x
                entries[0] = 0
                entries[1] = 0
                entries = ptr32(int(entries) + 8)
            entries[0] = x * sign
            entries[1] = gap
            entries = ptr32(int(entries) + 8)
            gap = 0
        gap += 8
    entries[0] = 0
    entries[1] = gap
    return 0


@micropython.viper
def convolve(taps: ptr8, past: ptr16, stream: ptr16, entries: ptr32) -> int:
    """Filter the stream into a list, and leave in the stream its value `delay` steps ago.

    `taps`: 16-bit channels and delay; then for each channel five taps biased by 128,
    shift << 3 | halvings, and a biased 16-bit bias. `past`: each channel's memory, then its last
    three values. The memory moves toward the value that leaves, by their gap halved so many times.
    """
    end = (ptr16(taps)[0] << 3) + int(past)
    delayed = 3 - ptr16(taps)[1]
    taps = ptr8(int(taps) + 4)
    listed = int(past)  # where the last entry's channel has its past
    room = _RUN
    while int(past) - end:
        total = (past[0] - _BIAS) * (taps[0] - 128) + (past[1] - _BIAS) * (taps[1] - 128)
        past[0] += (((past[1] - past[0]) << 1 >> (taps[5] & 7)) + 1) >> 1
        past[1] = past[2]
        past[2] = past[3]
        past[3] = stream[0]
        total = (
            (past[1] - _BIAS) * (taps[2] - 128)
            + (past[2] - _BIAS) * (taps[3] - 128)
            + (past[3] - _BIAS) * (taps[4] - 128)
            + total
        )
        stream[0] = past[delayed]
        activation = (total >> (taps[5] >> 3)) + ptr16(taps)[3] - _BIAS
        if activation > 0:
            if activation >> 7:
                activation = 127
            room -= activation
            if room >> 31:
                room = _RUN - activation
                entries[0] = 0
                entries[1] = 0
                entries = ptr32(int(entries) + 8)
            entries[0] = activation
            entries[1] = int(past) - listed
            entries = ptr32(int(entries) + 8)
            listed = int(past)
        taps = ptr8(int(taps) + 8)
        past = ptr16(int(past) + 8)
        stream = ptr16(int(stream) + 2)
    entries[0] = 0
    entries[1] = end - listed
    return 0
