"""Lists a dense layer's signed inputs, in the form that `layers` describes."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_RUN = const(1057)


@micropython.viper
def gather(entries: ptr32, values: ptr8, count: int, wide: int) -> int:
    """`values` are biased bytes or, if `wide`, a stream. Each is clamped to -127..127."""
    room = _RUN
    gap = 0
    for n in range(count):
        activation = ptr16(values)[n] - 0x8000 if wide else values[n] - 128
        if activation:
            size = activation if activation > 0 else 0 - activation
            if size > 127:
                size = 127
                activation = 127 if activation > 0 else -127
            room -= size
            if room < 0:
                room = _RUN - size
                entries[0] = 0
                entries[1] = 0
                entries = ptr32(int(entries) + 8)
            entries[0] = activation
            entries[1] = gap
            entries = ptr32(int(entries) + 8)
            gap = 0
        gap += 8
    entries[0] = 0
    entries[1] = gap
    return 0
