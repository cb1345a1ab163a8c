"""The two ends of the front end: samples into its memory, and band powers into features."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# The audio buffer: these words, then 1,216 past samples and this step's 480, in offset binary.
_LAST = const(0)  # the newest sample, as it was given
_STARTED = const(1)
_CHANGE = const(2)  # the sum of |sample - the one before| over this step
_PAST = const(12)  # byte offsets
_STEP = const(_PAST + 2 * 1216)

# The words that follow the 32 pairs of band sums.
_PEAK = const(64)  # Q13 of log2
_MISSED = const(65)  # frames since the last one that was computed
_NARROW = const(66)  # 1 for 8 kHz audio

_PEAK_DECAY = const(128)
_LOGS = const(128)  # byte offsets in the scales, after 32 words of floors
_GAINS = const(256)


@micropython.viper
def store(x: int, at: ptr32, samples: ptr8, pace: int) -> int:
    """Write `x & 511` samples, which is not 0, into the step from its sample `x >> 9` on.

    `at` is the audio buffer. `pace` is how many bytes of `samples` go to each: 2; 1, to hold
    each for two; or 0, to hold the first. They may start at an odd address.
    """
    state = at
    first = (x >> 9 << 1) + _STEP + int(at)
    end = ((x & 511) << 1) + first
    if x >> 9 == 0:
        at = ptr32(int(state) + _PAST)
        while int(at) - int(state) - _STEP:
            at[0] = at[240]
            at[1] = at[241]
            at[2] = at[242]
            at[3] = at[243]
            at = ptr32(int(at) + 16)
    if state[_STARTED] == 0:
        # The past is taken to equal the first sample, so that an offset makes no click.
        state[_STARTED] = 1
        state[_LAST] = samples[1] << 8 | samples[0]
        for n in range(_PAST >> 1, _STEP >> 1):
            ptr16(state)[n] = state[_LAST] ^ 0x8000
    previous = state[_LAST] ^ 0x8000
    change = state[_CHANGE]
    stride = pace & 2
    flip = (pace & 1) << 1
    at = ptr32(first)
    while int(at) - end:
        x = samples[0]
        x = (samples[1] << 8 | x) ^ 0x8000
        ptr16(at)[0] = x
        x -= previous
        previous = x + previous
        change = (x >> 31 | 1) * x + change
        x = stride
        samples = ptr8(int(samples) + x)
        stride = x ^ flip
        at = ptr32(int(at) + 2)
    state[_LAST] = previous ^ 0x8000
    state[_CHANGE] = change
    return 0


@micropython.viper
def energy(state: ptr32) -> int:
    """About 16 * log2(1 + the step's change / 16), from 0 to 336. Starts the next step's sum."""
    change = state[_CHANGE] + 16
    state[_CHANGE] = 0
    level = -16
    while change >> 5:
        change >>= 1
        level += 16
    return level + change


@micropython.viper
def features(x: int, sums: ptr32, scales: ptr8, out: ptr8) -> int:
    """Turn the band sums of a frame that was shifted by `x` into 33 features; follow the peak."""
    least_exponent = x << 1
    mean = 0  # Q13 of log2, being the sum of 32 levels in Q8
    for band in range(32):
        low = sums[band << 1]
        x = (low >> 16) + sums[(band << 1) + 1]
        exponent = least_exponent
        if x >> 13:
            exponent += 16
        else:
            x = low & 0xFFFF | x << 16
        if sums[_NARROW]:
            x = (x >> 7) * scales[band + _GAINS]
        if x == 0:
            exponent = 0
        if exponent < 31:
            x += ptr32(scales)[band] >> exponent  # the floor
        x += 128  # from 2**7 to under 2**31
        bits = 16
        while bits:
            if x >> bits >> 7:
                x >>= bits
                exponent += bits
            bits >>= 1
        x = scales[(x & 127) + _LOGS] + (exponent << 8)
        sums[band] = x
        mean = x + mean

    x = sums[_PEAK]
    if sums[_MISSED]:
        # Over frames as quiet as this one, it would have decayed, but no lower than they are.
        lowest = x - sums[_MISSED] * _PEAK_DECAY
        sums[_MISSED] = 0
        if x > mean:
            x = mean
        if x < lowest:
            x = lowest
    x -= _PEAK_DECAY
    if x < mean:
        x += (mean - x) >> 2
    sums[_PEAK] = x

    loudness = mean - x + (32 << 10)
    for band in range(33):
        x = (sums[band] << 5) - mean if band - 32 else loudness
        x = (x + (255 << 9)) >> 10  # rounded, and biased by 127
        if x < 0:
            x = 0
        if x > 254:
            x = 254
        out[band] = x + 1
    return 0
