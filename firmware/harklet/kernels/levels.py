"""The two ends of the front end: samples into the ring, and band powers into features."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_RING = const(2176)  # samples, in offset binary

# The words that follow the ring.
_LAST = const(0)  # the newest sample, as it was given
_STARTED = const(1)
_CHANGE = const(2)  # the sum of |sample - the one before| over this step

# The words that follow the 32 pairs of band sums.
_PEAK = const(64)  # Q13 of log2
_MISSED = const(65)  # frames since the last one that was computed
_NARROW = const(66)  # 1 for 8 kHz audio

_PEAK_DECAY = const(128)
_LOGS = const(128)  # byte offsets in the scales, after 32 words of floors
_GAINS = const(256)


@micropython.viper
def store(ring: ptr16, samples: ptr8, span: int, spread: int) -> int:
    """Write `span & 511` samples from `ring[span >> 9]` on, each given one `1 << spread` times."""
    state = ptr32(int(ring) + 2 * _RING)
    if state[_STARTED] == 0:
        # The past is taken to equal the first sample, so that an offset makes no click.
        state[_STARTED] = 1
        state[_LAST] = samples[0] | samples[1] << 8
        for n in range(_RING):
            ring[n] = state[_LAST] ^ 0x8000
    previous = state[_LAST] ^ 0x8000
    change = state[_CHANGE]
    at = span >> 9
    for n in range(span & 511):
        given = n >> spread << 1  # bytes, since the caller's buffer may start at an odd address
        sample = (samples[given + 1] << 8 | samples[given]) ^ 0x8000
        if at == _RING:
            at = 0
        ring[at] = sample
        at += 1
        if sample > previous:
            change += sample - previous
        else:
            change += previous - sample
        previous = sample
    state[_LAST] = previous ^ 0x8000
    state[_CHANGE] = change
    return 0


@micropython.viper
def energy(state: ptr32) -> int:
    """About 16 * log2(1 + the step's change / 16), from 0 to 336. Starts the next step's sum."""
    change = state[_CHANGE] + 16
    state[_CHANGE] = 0
    level = -16
    while change >= 32:
        change >>= 1
        level += 16
    return level + change


@micropython.viper
def features(sums: ptr32, scales: ptr8, shift: int, out: ptr8) -> int:
    """Turn one frame's band sums into its 33 features, and follow the peak."""
    floors = ptr32(scales)
    mean = 0  # Q13 of log2, being the sum of 32 levels in Q8
    for band in range(32):
        low = sums[band << 1]
        power = sums[(band << 1) + 1] + (low >> 15)
        exponent = shift << 1
        if power >> 14:
            exponent += 15
        else:
            power = power << 15 | low & 0x7FFF
        if sums[_NARROW]:
            power = (power >> 7) * scales[band + _GAINS]
        if power == 0:
            exponent = 0
        floor = 0
        if exponent < 31:
            floor = floors[band] >> exponent
        power += floor + 128  # from 2**7 to under 2**31
        bits = 16
        while bits:
            if power >> bits >> 7:
                power >>= bits
                exponent += bits
            bits >>= 1
        level = (exponent << 8) + scales[(power & 127) + _LOGS]
        sums[band] = level
        mean += level

    peak = sums[_PEAK]
    if sums[_MISSED]:
        # Over frames as quiet as this one, it would have decayed, but no lower than they are.
        lowest = peak - sums[_MISSED] * _PEAK_DECAY
        sums[_MISSED] = 0
        if mean < peak:
            peak = mean
        if peak < lowest:
            peak = lowest
    peak -= _PEAK_DECAY
    if mean > peak:
        peak += (mean - peak) >> 2
    sums[_PEAK] = peak

    for band in range(33):
        level = mean - peak + (32 << 10)
        if band < 32:
            level = (sums[band] << 5) - mean
        level = ((level + 512) >> 10) + 128
        if level < 1:
            level = 1
        if level > 255:
            level = 255
        out[band] = level
    return 0
