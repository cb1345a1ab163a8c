"""The network's layers. Twins: `layers_thumb`, and `dense_dsp` for `dense`.

A stream is one 16-bit value a channel, biased by 2**15. A dense layer takes its input as a
list of the activations that are not zero. Each entry is two words: the activation, and how
many bytes its column's weights lie after the last entry's. An entry with no activation ends a
run, whose magnitudes sum to at most _RUN, and ends the list too if it moves on at all.
"""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_RUN = const(1057)  # times the largest code, 31, this fits 16 signed bits
_ENTRIES = const(1024)  # the list follows the 256 pairs of codes
_BIAS = const(0x8000)


@micropython.viper
def convolve(taps: ptr8, past: ptr16, stream: ptr16, entries: ptr32) -> int:
    """Filter the stream into a list of activations, and leave in it its value `delay` steps ago.

    `taps`: 16-bit channels and delay; then for each channel five taps biased by 128, a shift,
    and a biased 16-bit bias. `past`: each channel's last four values, oldest first.
    """
    channels = ptr16(taps)[0]
    delayed = 3 - ptr16(taps)[1]
    taps = ptr8(int(taps) + 4)
    room = _RUN
    gap = 0
    for channel in range(channels):
        total = (past[0] - _BIAS) * (taps[0] - 128) + (past[1] - _BIAS) * (taps[1] - 128)
        past[0] = past[1]
        past[1] = past[2]
        past[2] = past[3]
        past[3] = stream[channel]
        total += (past[1] - _BIAS) * (taps[2] - 128) + (past[2] - _BIAS) * (taps[3] - 128)
        total += (past[3] - _BIAS) * (taps[4] - 128)
        stream[channel] = past[delayed]
        activation = (total >> (taps[5] & 31)) + ptr16(taps)[3] - _BIAS
        if activation > 0:
            if activation > 127:
                activation = 127
            room -= activation
            if room < 0:
                room = _RUN - activation
                entries[0] = 0
                entries[1] = 0
                entries = ptr32(int(entries) + 8)
            entries[0] = activation
            entries[1] = gap
            entries = ptr32(int(entries) + 8)
            gap = 0
        gap += 8
        taps = ptr8(int(taps) + 8)
        past = ptr16(int(past) + 8)
    entries[0] = 0
    entries[1] = gap
    return 0


@micropython.viper
def dense(weights: ptr8, pairs: ptr32, stream: ptr16, residual: int) -> int:
    """Multiply the listed activations into the stream: replace it, or add what is positive.

    `weights`: the number of groups of 16 rows, the shift, two spare bytes; then for each group,
    eight bytes a column and three a row (a scale and a biased bias). `pairs` maps a byte to two
    rows' codes in the halves of a word, so one product serves both, and only the low 32 bits
    of a sum matter. Each run's sums are kept in the 32 bytes below the last, under `pairs`.
    """
    groups = weights[0]
    shift = weights[1]
    weights = ptr8(int(weights) + 4)
    empty = _BIAS
    empty |= empty << 16
    for _ in range(groups):
        entry = ptr32(int(pairs) + _ENTRIES)
        sums = pairs
        gap = 0
        while gap == 0:
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = empty
            while True:
                activation = entry[0]
                gap = entry[1]
                entry = ptr32(int(entry) + 8)
                weights = ptr8(int(weights) + gap)
                if activation:
                    s0 += pairs[weights[0]] * activation
                    s1 += pairs[weights[1]] * activation
                    s2 += pairs[weights[2]] * activation
                    s3 += pairs[weights[3]] * activation
                    s4 += pairs[weights[4]] * activation
                    s5 += pairs[weights[5]] * activation
                    s6 += pairs[weights[6]] * activation
                    s7 += pairs[weights[7]] * activation
                else:
                    break
            sums = ptr32(int(sums) - 32)
            sums[0] = s0
            sums[1] = s1
            sums[2] = s2
            sums[3] = s3
            sums[4] = s4
            sums[5] = s5
            sums[6] = s6
            sums[7] = s7

        for row in range(16):
            total = 0
            at = int(sums)
            while at != int(pairs):
                total += ptr16(at)[row] - _BIAS
                at += 32
            value = (total * weights[0] >> shift) + (weights[2] << 8) + weights[1]
            weights = ptr8(int(weights) + 3)
            if residual:
                if value <= _BIAS:
                    continue
                value += stream[row] - _BIAS
            if value >> 16:
                value = 0 if value < 0 else 0xFFFF
            stream[row] = value
        stream = ptr16(int(stream) + 32)
    return 0


@micropython.viper
def to_costs(scores: ptr16, costs: ptr8, count: int) -> int:
    """How far each score is below the best, up to 255."""
    best = 0
    for n in range(count):
        if scores[n] > best:
            best = scores[n]
    for n in range(count):
        cost = best - scores[n]
        costs[n] = 255 if cost >> 8 else cost
    return 0
