"""The format of tables and models, for their writer and their readers.

A header, a directory of sections, then the sections. Everything is little-endian.
"""

from ..portable import const

MAGIC = const(b"HARK")
VERSION = const(6)
HEADER = const("<4sHHI")  # magic, version, number of sections, CRC-32 of the directory
HEADER_BYTES = const(12)
ENTRY = const("<4sIII")  # tag, offset in the file, size, CRC-32
ENTRY_BYTES = const(16)
MAX_SECTION = const(32768)  # a board's heap may hold no larger block
MAX_SECTIONS = const(255)

MODEL = const(b"MODL")  # JSON
UNITS = const(b"UNIT")  # JSON, cut into as many sections as it needs. Only in a model's file
FRONT_END = const(b"FRNT")
NETWORK = const(b"NETW")  # a model has one of these two scorers
CLASSIC = const(b"CLSC")
GRAMMAR = const(b"GRAM")  # JSON
PAGE = const(b"PAGE")  # cells of the graph
TIES = const(b"TIES")  # see `graph_format.Ties`
LABELS = const(b"LABL")  # a 16-bit count, count + 1 16-bit offsets, and that many labels
# Starts a label that is an earlier one with the slot of another: two 16-bit distances back follow.
DERIVED = const(0xFF)

# The shapes of a network.
FEATURES = const(99)  # of a step
GROUP_ROWS = const(16)  # that a kernel sums at once. A dense layer starts with how many it has
MAX_INPUTS = const(256)
MAX_DELAY = const(2)
# The shapes of a classic scorer.
CEPSTRA = const(12)
CODEBOOK_ENTRIES = const(16)

# An intent's flags.
WAKE = const(1)
ALWAYS = const(2)
CAREFUL = const(4)
# An ending's flags.
CAN_GO_ON = const(1)
OPEN_ENDED = const(2)
