"""The state of the Viterbi beam search, which works by token passing.

It is all in one buffer: a `SearchState`, then the arrays whose offsets that holds. A token is a
path that has reached a node. What it has said is a chain of records, which make a word lattice.
Costs are in 1/8 nat, less that of the best path, so none passes 2**16 however long one talks.
"""

from typing import Annotated

from ..kernel_language import Array, Struct, i32, u8, u16
from ..table.graph_format import Cell, Ties

PAUSE_STEPS = 7
WIDEST_BEAM = 255
FEW_SLOTS = 256  # so many fit on the stack
DROPPED = 0xFFFF  # as a token's cost
NO_RUNNER_UP = 255  # as a margin

PHONE_BITS = 6  # a tally is the sum of senone costs << PHONE_BITS | the phones begun
TRAIL_SHIFT = 7  # of a tail's tally, for how unlike a pause it was, in quarter nats

# Labels of records, beside those of the graph.
BEGUN = 0xFFFF
PAUSED = 0xFFFE
ENDED = 0x8000  # set in the label of an END


class Token(Struct):
    node: u16
    caller: u16  # the node to go back to from a pause, or 0
    cost: u16
    history: u16  # its last record's number. The next four fields count from that record
    runner_up: u16  # the best history with other words that lost to this one
    tally: u16
    margin: u8  # by which the runner-up lost, in quarter nats
    phone_sum: u8  # of each phone's mean cost, in quarter nats
    phone_cost: u8  # the present phone's running mean, so that its length does not count
    age: u8  # steps since the sentence began or, in a tail, ended. 0 before the node is entered
    sound: u16  # the half of a phone that it is in << `Ties.bits` | its variant; or 0
    rule: u16  # the RULE whose words it is in, or 0


class Record(Struct):
    """Closes a word, and keeps its token's account of it. Record 0 is none."""

    label: u16
    when: u16  # the step, modulo 2**16
    voiced: u16  # the state's `voice` at that time
    history: u16  # of a BEGUN record: a sentence just before it
    runner_up: u16
    tally: u16  # of a BEGUN record: 1 if it came from the `anywhere` node
    margin: u8
    phone_sum: u8  # of a BEGUN record: the state's `lead`, in quarter nats
    hash: u16  # of the sentence's labels so far. A pause or a filler leaves it as it was


class SearchState(Struct):
    # These change from step to step.
    token_count: i32
    record_count: i32
    step: i32  # modulo 2**16
    beam: i32
    best: i32  # the cheapest token's cost
    background: i32  # the cost of explaining the sound with no grammar
    lead: i32  # how unlike a pause the last few steps were
    voice: i32  # the sum of silence's costs, modulo 2**16
    tails: Annotated[Array[i32], 2]  # for each kind of tail, its token's offset or 0
    ranked_count: i32  # how many tokens go on, from `ranked`
    is_open: i32  # whether a pause is enough to enter `start`
    rapid_match: i32  # 1, or 0 to measure without it: see `advance`

    tokens: i32  # an offset in bytes, like the next three
    records: i32
    ranked: i32  # within a step, the last step's tokens, cheapest first
    slots: i32  # a hash table from a state to its token's number + 1; 0 if on the stack
    slot_mask: i32
    token_room: i32
    record_room: i32
    ranked_room: i32
    start: i32  # the node that follows a pause or a sentence
    anywhere: i32  # the node that needs no pause
    word_cost: i32
    skip_cost: i32
    garbage_cost: i32
    senones: i32
    costs: Array[u8]  # of each senone, in this step
    enabled: Array[u8]  # for each intent
    pages: Array[Array[Cell]]  # each less its first cell's index, so that it takes any index
    ties: Array[Ties]
    blank: Record  # the account of a word that has just begun
    entropies: Annotated[Array[u8], 256]  # see `beam.note_entropy`


def tokens_of(state: SearchState) -> Array[Token]:
    return Array[Token](state, state.tokens)


def records_of(state: SearchState) -> Array[Record]:
    return Array[Record](state, state.records)


# For `Search.get` and `Search.put`, in 16-bit halves.
COST = Token.cost // 2
HISTORY = Token.history // 2
RUNNER_UP = Token.runner_up // 2
TALLY = Token.tally // 2
LABEL = Record.label // 2
WHEN = Record.when // 2
HASH = Record.hash // 2
# In bytes.
MARGIN = Token.margin
LED_BY = Token.phone_sum
AGE = Token.age
BLANK_MARGIN = int(SearchState.blank) + Record.margin
