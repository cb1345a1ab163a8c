"""The classic scorer's loops: cepstra, the nearest codebook entry, and sums of costs."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

CEPSTRA = const(12)  # the first two are the energy and the height
ENTRIES = const(16)  # of a codebook, each a pair of bytes
SHIFT = const(10)  # of the basis

_FEATURES = const(33)
# The vector's buffer: cepstra, first and second differences, two steps' past, and a flag.
_NEWEST = const(3 * CEPSTRA)
_STARTED = const(5 * CEPSTRA)
VECTOR_BYTES = const(5 * CEPSTRA + 1)

HEIGHT = const(31)  # the feature, a frame's highest band, whose place the height takes
TALLEST = const(96)  # 36 dB
_PEAK = const(12)  # bytes before the features: see `levels`
_FLOOR_RISE = const(512)  # in Q13 of log2, for each step: 6 dB a second


@micropython.viper
def measure_height(floor: ptr32, features: ptr8) -> int:
    """Write how far this step stands above the room's level. `floor` holds that, or 0 at first.

    The energy is against the latest peak, so by it a room's own noise is as loud as a word.
    """
    level = (features[32] + features[65] + features[98]) * 341 + ptr32(int(features) - _PEAK)[0]
    room = floor[0] if floor[0] else level
    height = (level - room) >> 1
    room += height if height < _FLOOR_RISE else _FLOOR_RISE
    floor[0] = room
    height = (level - room) >> 10
    for at in range(HEIGHT, 3 * _FEATURES, _FEATURES):
        features[at] = 128 + (0 if height < 0 else height if height < TALLEST else TALLEST)
    return 0


@micropython.viper
def describe(vector: ptr8, features: ptr8, basis: ptr16) -> int:
    """Take a step's three frames, and make the vector of the step before. 128 stands for zero.

    The basis is in offset binary, so a sum is at most 33 * 2**15 * 384, which is under 2**29.
    """
    for index in range(CEPSTRA):
        new = 0
        for band in range(_FEATURES):
            level = features[band] + features[band + _FEATURES] + features[band + 2 * _FEATURES]
            new += (level - 384) * (basis[index * _FEATURES + band] - 32768)
        new = (new >> SHIFT) + 128
        new = 0 if new < 0 else 255 if new > 255 else new
        middle = vector[_NEWEST + index] if vector[_STARTED] else new
        old = vector[_NEWEST + CEPSTRA + index] if vector[_STARTED] else new
        vector[_NEWEST + index] = new
        vector[_NEWEST + CEPSTRA + index] = middle
        vector[index] = middle
        change = new - old + 128
        vector[CEPSTRA + index] = 0 if change < 0 else 255 if change > 255 else change
        change = new + old - 2 * middle + 128
        vector[2 * CEPSTRA + index] = 0 if change < 0 else 255 if change > 255 else change
    vector[_STARTED] = 1
    return 0


@micropython.viper
def add_costs(totals: ptr16, stream: ptr8, pair: ptr8, row_bytes: int) -> int:
    """Find the entry nearest to `pair`, and add its row: 4 bits for each senone, low bits first."""
    nearest = 0
    least = 1 << 20
    for entry in range(ENTRIES):
        across = stream[entry << 1] - pair[0]
        up = stream[(entry << 1) + 1] - pair[1]
        if across * across + up * up < least:
            least = across * across + up * up
            nearest = entry
    stream = ptr8(int(stream) + 2 * ENTRIES + nearest * row_bytes)
    for at in range(row_bytes):
        totals[at << 1] += stream[at] & 15
        totals[(at << 1) + 1] += stream[at] >> 4
    return 0


@micropython.viper
def finish(totals: ptr16, costs: ptr8, biases: ptr8, counts: int) -> int:
    """Costs against the best senone; silence takes the least of the first few. Clears `totals`.

    `counts` is senones << 8 | kinds of silence. A total is at most 16 * 15 + 255.
    """
    best = 0xFFFF
    for senone in range(counts >> 8):
        totals[senone] += biases[senone]
        if totals[senone] < best:
            best = totals[senone]
    for senone in range(counts >> 8):
        cost = totals[senone] - best
        totals[senone] = 0
        costs[senone] = cost if cost < 255 else 255
    for senone in range(counts & 255):
        if costs[senone] < costs[0]:
            costs[0] = costs[senone]
    return 0
