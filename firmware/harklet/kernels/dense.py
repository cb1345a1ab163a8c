"""The network's dense layers, whose input `activations` makes, and its last step."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

_BIAS = const(0x8000)


@micropython.viper
def pair_up(codes: ptr8, pairs: ptr32) -> int:
    """Make the `pairs` of `multiply`. Done in each step, so that they keep no heap."""
    for low in range(16):
        code = (codes[low] ^ 128) - 128
        for high in range(16):
            pairs[high << 4 | low] = ((codes[high] ^ 128) - 128 << 16) + code
    return 0


@micropython.viper
def multiply(x: int, pairs: ptr32, weights: ptr8, stream: ptr16) -> int:
    """Multiply the list at `x` into the stream. Each run's sums take 32 bytes under the list.

    `weights`: the number of groups of 16 rows, the shift, 1 to add to the stream or 0 to replace
    it, and a spare byte; then for each group, eight bytes a column and three a row (a scale and
    a biased bias). `pairs` maps a byte to two rows' codes in the halves of a word, so one
    product serves both, and only the low 32 bits of a sum matter.
    """
    entries = x
    residual = weights[2]
    groups = weights[0]
    shift = weights[1]
    weights = ptr8(int(weights) + 4)
    empty = _BIAS
    empty |= empty << 16
    while groups:
        groups -= 1
        entry = ptr32(entries - 8)
        sums = ptr32(entries)
        while True:
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = empty
            while True:
                x = int(entry) + 8
                entry = ptr32(x)
                x = ptr32(x)[1]
                weights = ptr8(int(weights) + x)
                x = entry[0]
                if x:
                    s0 = pairs[weights[0]] * x + s0
                    s1 = pairs[weights[1]] * x + s1
                    s2 = pairs[weights[2]] * x + s2
                    s3 = pairs[weights[3]] * x + s3
                    s4 = pairs[weights[4]] * x + s4
                    s5 = pairs[weights[5]] * x + s5
                    s6 = pairs[weights[6]] * x + s6
                    s7 = pairs[weights[7]] * x + s7
                    continue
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
            if entry[1]:
                break

        run_bytes = entries - int(sums)
        row = int(sums)
        while row - int(sums) - 32:
            x = 0 - (run_bytes << 10)  # the runs' biases
            back = run_bytes
            while back:
                back -= 32
                x += ptr16(row + back)[0]
            x = (x * weights[0] >> shift) + weights[1]
            x += weights[2] << 8
            if residual:
                x = x + stream[0] - _BIAS
            if x >> 16:
                x = 0 if x < 0 else 0xFFFF
            stream[0] = x
            stream = ptr16(int(stream) + 2)
            weights = ptr8(int(weights) + 3)
            row += 2
    return 0


@micropython.viper
def to_costs(x: int, scores: ptr16, costs: ptr8) -> int:
    """How far each of `x` scores is below the best, up to 255."""
    first = int(scores)
    end = (x << 1) + first
    x = 0
    while int(scores) - end:
        if (x - scores[0]) >> 31:
            x = scores[0]
        scores = ptr16(int(scores) + 2)
    best = x
    scores = ptr16(first)
    while int(scores) - end:
        x = scores[0]
        x = best - x
        if x >> 8:
            x = 255
        costs[0] = x
        costs = ptr8(int(costs) + 1)
        scores = ptr16(int(scores) + 2)
    return 0
