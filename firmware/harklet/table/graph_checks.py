"""Proves that a graph is safe to search, since no kernel checks a pointer."""

from ..kernel_language import Array, i32, kernel, u8, u16
from .graph_format import (
    ARCS_SHIFT,
    CALL,
    EXIT,
    FALLS,
    GARBAGE,
    HOPS,
    KIND_MASK,
    MAX_ARCS,
    PAIR,
    PHONE,
    RETURN,
    RULE,
    SECOND_ARC,
    SOUND,
    TAIL,
    Cell,
    Ties,
    variants_between,
)


@kernel
def sweep(
    page: Array[Cell],
    first: int,
    length: int,
    limits: Array[i32],
    settled: Array[u8],
    found: Array[u8],
) -> int:
    """Count the page's nodes that lead to one that is not `settled`, or give -1 for a bad node.

    The page has `length` cells, from number `first`. `limits` holds, for each of 16 kinds, the
    least value that is too large.

    Both bitmaps have a bit for each cell. A node is set in `found` if it takes time, or if all
    that it leads to is settled. So each sweep settles runs of timeless nodes that are one longer,
    while a loop of them, or an arc to what is not a node, is never settled.
    """
    unsettled = at = 0
    while at < length:
        head, value = page[at].head, page[at].value
        kind, arcs = head & KIND_MASK, head >> ARCS_SHIFT
        arc = at if kind in (CALL, RULE) else at + 1  # the first cell that names a node
        if head >= HOPS:
            if head & FALLS or arc == at:
                return -1
            value, arcs, arc = head - HOPS >> ARCS_SHIFT, 0, at
        if kind == PAIR:
            value = max(value & 255, value >> 8)
        after = at + 1 + arcs
        if value >= limits[kind] or arcs > MAX_ARCS or after > length:
            return -1
        if head != kind and kind in (TAIL, RETURN, EXIT):
            return -1
        ready = _bit(settled, 0)  # cell 0 reads as a sound, so this is 0 only in the first sweep
        if head & FALLS:
            if after == length:
                return -1
            ready &= _bit(settled, first + after)
        for half in range(2 * arc + int(arc == at), 2 * after):
            target = Array[u16](page)[half]
            if half & 1 and half > 2 * at + 1:
                target -= SECOND_ARC
                if target < 0:  # a cost
                    continue
            if target == 0 or target >= limits[CALL]:
                return -1
            ready &= _bit(settled, target)
        unsettled += 1 - ready
        if kind in (SOUND, GARBAGE, TAIL, PHONE, PAIR, RULE):  # what a RULE calls is made of phones
            ready = 1
        found[first + at >> 3] |= ready << (at & 7)
        at = after
    return unsettled


@kernel
def highest_senone(ties: Ties) -> int:
    highest, mask = 0, (1 << ties.bits) - 1
    for phone in range(ties.contexts):
        for context in range(ties.contexts if mask else 1):
            first = variants_between(ties, context, phone) >> ties.bits & mask
            second = variants_between(ties, phone, context) & mask
            highest = max(highest, ties.senones[2 * phone] + first)
            highest = max(highest, ties.senones[2 * phone + 1] + second)
    return highest


def _bit(bitmap: Array[u8], index: int) -> int:
    return bitmap[index >> 3] >> (index & 7) & 1
