"""The search graph's format, for its writer and its readers.

The graph is an array of cells, each two little-endian 16-bit halves, cut into pages. A node
is one cell and then one cell for each of its arcs, all in one page, and is named by the
index of its first cell. Cell 0 is unused, so that 0 can mean no node.

    node   kind | FALLS | arc count << ARCS_SHIFT,   value
    arc    target node,                              cost
    hop    kind | senone << ARCS_SHIFT | HOPS,       target node

A hop is a whole SOUND or BRIEF whose one arc is free.

Costs are in 1/NAT of a nat. Arcs are tried in order, and the first of equals wins.
"""

from ..kernel_language import Struct, u16

NAT = 8
PAGE_SHIFT = 12  # 4,096 cells, 16 KB
MAX_CELLS = 65536
LARGE_GRAPH = 4096  # cells, above which the search keeps more paths alive
MAX_ARC_COST = 1023

KIND_MASK = 15
FALLS = 16  # a free arc, tried first, to the node that follows this one in its page
ARCS_SHIFT = 5
MAX_ARCS = 255
HOPS = 0x8000
MAX_HOP_SENONE = 1023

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
CALL = 8  # value: a node. Goes there; a RETURN then takes this node's arcs. Not nested
RETURN = 9  # no arcs
KINDS = 10

MAX_RUN = 32
SKIP_COST = 12
HURRIED_SKIP_COST = 3  # in dictation, as running speech has many short phones
SILENCE = 0  # the senone
MAX_LABELS = 16384


class Cell(Struct):
    head: u16  # of an arc: its target
    value: u16  # of an arc: its cost
