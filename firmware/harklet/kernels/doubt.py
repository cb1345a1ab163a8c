"""How unsure the scorer is. In muffled talk every senone is cheap, and so is any sentence."""

from ..portable import const, micropython, ptr8, ptr16

# As in `search`, but in 16-bit halves.
_STEP = const(32)
_DOUBTS = const(194)


@micropython.viper
def note_doubt(x: int, costs: ptr8, work: ptr16) -> int:
    """A step's doubt is the log of how many of its `x` senones fit, in quarters of a doubling.

    DOUBTS holds their running sum, modulo 2**16, as it stood at each of the last 256 steps.
    """
    end = int(costs) + x
    fitting = 0
    while int(costs) - end:
        x = costs[0]
        if x < 32:
            fitting += 256 >> (x >> 2)
        costs = ptr8(int(costs) + 1)
    x = work[(work[_STEP] & 255) + _DOUBTS]
    while fitting > 280:
        fitting = fitting * 215 >> 8
        x += 1
    work[(work[_STEP] + 1 & 255) + _DOUBTS] = x
    return 0
