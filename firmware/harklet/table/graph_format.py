"""The search graph's format, for its writer and its readers.

The graph is an array of cells, each two little-endian 16-bit halves, cut into pages. A node
is one cell and then the cells of its arcs, all in one page, and is named by the
index of its first cell. Cell 0 is unused, so that 0 can mean no node.

    node   kind | FALLS | arc cells << ARCS_SHIFT,   value
    arc    target node,                              cost
    arcs   target node,                              another target + SECOND_ARC
    hop    kind | value << ARCS_SHIFT | HOPS,        target node

Two arcs that are free may share a cell, and a RULE's always do.
A hop is a whole node whose one arc is free. A CALL or a RULE is never one.

Costs are in 1/NAT of a nat. Arcs stand cheapest first, but for a RULE's. The first of equals wins.
"""

from typing import Annotated

from ..kernel_language import Array, Struct, u8, u16

NAT = 8
PAGE_SHIFT = 12  # 4,096 cells, 16 KB
MAX_CELLS = 65536
MAX_ARC_COST = 1023
SECOND_ARC = MAX_ARC_COST + 1

KIND_MASK = 15
FALLS = 16  # a free arc, tried first, to the node that follows this one in its page
ARCS_SHIFT = 5
MAX_ARCS = 255
HOPS = 0x8000
MAX_HOP_VALUE = 1023

# Kinds that take at least one step of sound, and may be stayed in.
SOUND = 0  # value: a senone
BRIEF = 1  # value: a senone. May also be passed in no time, at a skip's cost
GARBAGE = 2  # any sound
TAIL = 3  # what follows a sentence. No arcs. value: 1 if no pause need follow, else 0
# Kinds that take no time. They form no cycle, and no run of them is longer than MAX_RUN.
JUNCTION = 4
WORD = 5  # value: a label. Stands between the two states of the word's last phone
GATE = 6  # value: an intent. Passed only while that intent is enabled
END = 7  # value: the label that ends a sentence and names its intent
CALL = 8  # value: a node of a pause. Goes there; a RETURN then takes this node's arcs
RETURN = 9  # no arcs
RULE = 10  # value: a node of shared words. Goes there, until an EXIT. Only a pause nests in it
EXIT = 11  # value: which of its RULE's arcs, all free, to take. No arcs
EDGE = 12  # value: a context that is no phone, for the phone before it and the phone after it
PAUSE = 13  # an EDGE of silence, reached only from a phone. A RETURN goes back to the node before
# And those that take at least a step.
PHONE = 14  # value: a phone. Its first state is as a SOUND, and its second as a BRIEF
PAIR = 15  # value: a phone, and in the high byte a different one that follows it

MAX_RUN = 32
SKIP_COST = 12
HURRIED_SKIP_COST = 3  # in dictation, as running speech has many short phones
SILENCE = 0  # the senone, and the context
MAX_LABELS = 16384
MAX_VARIANT_BITS = 5
USUAL_TOKENS = 128
MAX_TOKENS = 1024


class Cell(Struct):
    head: u16  # of an arc: its target
    value: u16  # of an arc: its cost, or the second arc


class Ties(Struct):
    """The section that gives each half of each phone its senone, by the context on that side.

    That is the half's first senone, plus a variant. A table of variants follows `senones`, with
    2 * `bits` bits for each pair of contexts in a row, and two spare bytes. The low bits are for
    the second half of the earlier context, and the high bits for the first half of the later.
    """

    contexts: u16  # the phones, with silence first, then those that stand for unknown speech
    bits: u16
    senones: Annotated[Array[u16], 0]  # two for each context


def variants_between(ties: Ties, earlier: int, later: int) -> int:
    """Both, with other bits above them."""
    contexts = ties.contexts
    at = (earlier * contexts + later) * ties.bits  # in pairs of bits
    packed = Array[u8](ties.senones + 2 * contexts, at >> 2)
    return (packed[0] | packed[1] << 8) >> (2 * at & 7)
