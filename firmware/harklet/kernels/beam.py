"""Makes the tokens ready for a step: lets new sentences in, and sorts and narrows the beam."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# As in `search`: a kernel sees no constants but its own module's.
_TOKENS = const(0)
_RECORDS = const(2)
_SLOTS = const(3)
_ORDER = const(4)
_SLOT_MASK = const(6)
_TOKEN_ROOM = const(7)
_RECORD_ROOM = const(8)
_START = const(9)
_IS_OPEN = const(11)
_GARBAGE_COST = const(13)
_TOKEN_COUNT = const(14)
_RECORD_COUNT = const(15)
_STEP = const(16)
_BEAM = const(17)
_BEST = const(18)
_BACKGROUND = const(19)
_LEAD = const(20)
_VOICE = const(21)
_TAILS = const(22)
_ORDERED = const(24)
_COUNTS = const(64)
_COST = const(2)
_HISTORY = const(3)
_TALLY = const(5)
_AGE = const(15)
_BEGUN = const(0xFFFF)
_DROPPED = const(0xFFFF)
_PAUSE_STEPS = const(7)
_TRAIL_SHIFT = const(7)
_WIDEST_BEAM = const(255)

# For the background to take over from the best path, with half a step of garbage. That is dear in
# dictation, where starting afresh would lose the words so far.
_ABANDON_COST = const(38)
_CHAIN_COST = const(32)  # for a sentence to follow another with no pause
_MOST_LEAD_COST = const(96)


@micropython.viper
def enter(work: ptr32, silence: int) -> int:
    """Follow the background, and add tokens for sentences that begin in this step."""
    background = work[_BACKGROUND]
    cost = work[_BEST] + _ABANDON_COST + (work[_GARBAGE_COST] >> 1)
    if background > cost:
        background = cost
    work[_BACKGROUND] = background
    for way in range(2):
        node = work[_START + way]
        lead = work[_LEAD] >> 1
        cost = background
        previous = 0
        if way == 0:
            cost += lead if lead < _MOST_LEAD_COST else _MOST_LEAD_COST
            if work[_IS_OPEN] == 0:
                cost = _DROPPED
            for kind in range(2):
                if work[_TAILS + kind]:
                    tail = ptr16(int(work) + work[_TAILS + kind])
                    if ptr8(tail)[_AGE] < _PAUSE_STEPS and tail[_COST] + _CHAIN_COST < cost:
                        cost = tail[_COST] + _CHAIN_COST
                        previous = tail[_HISTORY]
                        lead = tail[_TALLY] >> _TRAIL_SHIFT
        number = work[_RECORD_COUNT]
        if node != 0 and cost < _DROPPED and number < work[_RECORD_ROOM]:
            work[_RECORD_COUNT] = number + 1
            entry = ptr32(int(work) + work[_RECORDS] + number * 16)
            entry[0] = _BEGUN | work[_STEP] << 16
            entry[1] = work[_VOICE] | previous << 16
            entry[2] = way << 16
            entry[3] = 255 | (lead if lead < 255 else 255) << 8
            entry = ptr32(int(work) + work[_TOKENS] + work[_TOKEN_COUNT] * 16)
            work[_TOKEN_COUNT] += 1
            entry[0] = node
            entry[1] = cost | number << 16
            entry[2] = 0
            entry[3] = 255  # an AGE of 0, outside a tail, says that the node is yet to be entered
    work[_LEAD] += silence - (work[_LEAD] + 3 >> 2)
    work[_VOICE] = work[_VOICE] + silence & 0xFFFF
    return 0


@micropython.viper
def rank(work: ptr32) -> int:
    """Renormalise, sort the tokens by whole nats, and narrow the beam if they are too many."""
    counts = ptr32(int(work) + _COUNTS * 4)
    tokens = ptr16(int(work) + work[_TOKENS])
    end = work[_TOKEN_COUNT] << 3
    base = work[_BEST] if work[_BEST] < work[_BACKGROUND] else work[_BACKGROUND]
    work[_BACKGROUND] -= base
    for at in range(33):
        counts[at] = 0
    for at in range(_COST, end, 8):
        cost = tokens[at] - base
        if cost > _WIDEST_BEAM:
            cost = _WIDEST_BEAM + 1
        tokens[at] = cost
        counts[cost >> 3] += 1
    beam = work[_BEAM] + 24
    total = 0
    wanted = work[_TOKEN_ROOM] * 5 >> 3
    for at in range(32):
        total += counts[at]
        counts[at] = total - counts[at]
        if total > wanted and beam > (at << 3) + 24:
            beam = (at << 3) + 24
    counts[32] = total
    work[_ORDERED] = total
    work[_BEAM] = beam if beam < _WIDEST_BEAM else _WIDEST_BEAM
    order = ptr16(int(work) + work[_ORDER])
    for at in range(_COST, end, 8):
        cost = tokens[at] >> 3
        order[counts[cost]] = at >> 3
        counts[cost] += 1
    counts = ptr32(int(work) + work[_SLOTS])
    for at in range(work[_SLOT_MASK] + 1 >> 1):
        counts[at] = 0
    return 0
