"""The state of the beam Viterbi search, and the kernels that pass its tokens over the graph.

All state is in one buffer, `work`: a header of 32-bit words, then the arrays that it locates.
A token is a path that has reached a node. What it has said is a chain of records. Costs are in
1/8 nat, less that of the best path, so none passes 2**16 however long someone talks.
"""

from ..portable import const
from . import THUMB

if not THUMB:
    from .advance import advance as advance
    from .beam import enter as enter
    from .beam import rank as rank
    from .doubt import note_doubt as note_doubt
    from .records import cheapest_older as cheapest_older
    from .records import collect as collect
    from .records import drop_older as drop_older
    from .records import half as half
else:
    from .advance_thumb import advance as advance
    from .beam_thumb import enter as enter
    from .beam_thumb import rank as rank
    from .doubt_thumb import note_doubt as note_doubt
    from .records_thumb import cheapest_older as cheapest_older
    from .records_thumb import collect as collect
    from .records_thumb import drop_older as drop_older
    from .records_thumb import half as half

# The header. The first six are offsets in bytes. A private name takes no memory on a board.
_TOKENS = const(0)
_SPARE = const(1)  # tokens of the next step
RECORDS = const(2)
_SLOTS = const(3)  # a hash table from (node, return) to a token's number + 1
_ORDER = const(4)  # token numbers, cheapest first
_STACK = const(5)
_SLOT_MASK = const(6)
TOKEN_ROOM = const(7)
RECORD_ROOM = const(8)
START = const(9)  # the node that follows a pause or a sentence
_ANYWHERE = const(10)
IS_OPEN = const(11)  # whether a pause is enough to enter START
_WORD_COST = const(12)  # in the low half. The high half has the cost of skipping a BRIEF
GARBAGE_COST = const(13)
TOKEN_COUNT = const(14)
RECORD_COUNT = const(15)
STEP = const(16)  # modulo 2**16
_BEAM = const(17)
_BEST = const(18)  # the cheapest token's cost
BACKGROUND = const(19)  # the cost of explaining the sound with no grammar
LEAD = const(20)  # how unlike a pause the last few steps were
VOICE = const(21)  # the sum of silence's costs, modulo 2**16
_TAILS = const(22)  # for each kind of tail, its token's offset or 0
_ORDERED = const(24)
PAGES = const(32)  # two words for each address. The seven before are for a kernel's own use
_COUNTS = const(64)  # of tokens, for each whole nat
DOUBTS = const(4 * (_COUNTS + 33))  # in bytes: see `doubt`
HEADER_BYTES = const(DOUBTS + 512)
STACK_BYTES = const(66 * 12)

# A token, in 16-bit halves.
ENTRY_BYTES = const(16)  # of a token or a record
_NODE = const(0)
RETURN = const(1)
COST = const(2)
HISTORY = const(3)  # a record's number
RIVAL = const(4)  # the best history with other words that lost to this one since that record
TALLY = const(5)  # since that record: the sum of senone costs << PHONE_BITS | the phones begun
PHONE_BITS = const(6)
TRAIL_SHIFT = const(7)  # of a tail's TALLY, for how unlike a pause it was, in quarter nats
# And in bytes, as quarter nats.
MARGIN = const(12)  # by which the rival lost; 255 if there is none
PHONE_SUM = const(13)  # of each phone's _PHONE_COST, since that record
_PHONE_COST = const(14)  # the present phone's running mean, so that its length does not count
AGE = const(15)  # steps since the sentence began or, in a tail, ended; at most 255

# A record closes a word, with that word's RIVAL, TALLY, MARGIN and PHONE_SUM. Record 0 is none.
LABEL = const(0)
WHEN = const(1)
VOICED = const(2)
_PREVIOUS = const(3)
HASH = const(7)  # of the sentence's labels so far. A pause or a filler leaves it as it was
# A BEGUN record has these in their place, and its _PREVIOUS is a sentence just before it.
FROM_ANYWHERE = const(5)
LED_BY = const(13)  # a byte: the LEAD, in quarter nats
# LABELs.
BEGUN = const(0xFFFF)
PAUSED = const(0xFFFE)
ENDED = const(0x8000)  # set in the LABEL of an END

PAUSE_STEPS = const(7)
OPEN_STEPS = const(37)  # to wait for an optional ending
WIDEST_BEAM = const(255)
DROPPED = const(0xFFFF)
