"""Proves that a graph is safe to search, since no kernel checks a pointer."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# As in graph_format.py: a kernel can read only its own module's constants.
_KIND_MASK = const(15)
_FALLS = const(16)
_ARCS_SHIFT = const(5)
_MAX_ARCS = const(255)
_MAX_ARC_COST = const(1023)
_HOPS = const(0x8000)
_SOUND = const(0)
_BRIEF = const(1)
_GARBAGE = const(2)
_TAIL = const(3)
_CALL = const(8)
_RETURN = const(9)

# The words of `bounds`. The first sixteen hold, for each kind, the least value that is too large.
_FIRST = const(16)
_LENGTH = const(17)


@micropython.viper
def sweep(page: ptr16, bounds: ptr32, settled: ptr8, found: ptr8) -> int:
    """Count the page's nodes that lead to one that is not `settled`, or give -1 for a bad node.

    Both bitmaps have a bit for each cell. A node is set in `found` if it takes time, or if all
    that it leads to is settled. So each sweep settles runs of timeless nodes that are one longer,
    while a loop of them, or an arc to what is not a node, is never settled.
    """
    first = bounds[_FIRST]
    length = bounds[_LENGTH]
    unsettled = 0
    at = 0
    while at < length:
        head = page[2 * at]
        value = page[2 * at + 1]
        kind = head & _KIND_MASK
        arcs = head >> _ARCS_SHIFT
        arc = at if kind == _CALL else at + 1  # the first cell that names a node
        if head >= _HOPS:
            if head & (_KIND_MASK | _FALLS) > _BRIEF:
                return -1
            value = head - _HOPS >> _ARCS_SHIFT
            arcs = 0
            arc = at
        after = at + 1 + arcs
        if value >= bounds[kind] or arcs > _MAX_ARCS or after > length:
            return -1
        if head != kind and (kind == _TAIL or kind == _RETURN):  # noqa: SIM109
            return -1
        ready = settled[0] & 1  # cell 0 reads as a sound, so this is 0 only in the first sweep
        if head & _FALLS:
            if after == length:
                return -1
            ready &= settled[(first + after) >> 3] >> (after & 7)
        while arc < after:
            target = page[2 * at + 1]
            if arc > at:
                target = page[2 * arc]
                if page[2 * arc + 1] > _MAX_ARC_COST:
                    return -1
            if target == 0 or target >= bounds[_CALL]:
                return -1
            ready &= settled[target >> 3] >> (target & 7)
            arc += 1
        unsettled += 1 - ready
        if kind == _SOUND or kind == _GARBAGE or kind == _TAIL:  # noqa: SIM109
            ready = 1
        found[(first + at) >> 3] |= ready << (at & 7)
        at = after
    return unsettled
