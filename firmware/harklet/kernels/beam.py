"""One step of the search: new sentences enter, the beam is pruned, and the tokens advance."""

from ..kernel_language import Array, i32, kernel, u16, unrolled, walk
from .advance import advance
from .search import (
    BEGUN,
    DROPPED,
    FEW_SLOTS,
    NO_RUNNER_UP,
    PAUSE_STEPS,
    TRAIL_SHIFT,
    WIDEST_BEAM,
    SearchState,
    Token,
    records_of,
    tokens_of,
)

# For the background to take over from the best path, with half a step of garbage. That is dear in
# dictation, where starting afresh would lose the words so far.
_ABANDON_COST = 38
_CHAIN_COST = 32  # for a sentence to follow another with no pause
_MOST_LEAD_COST = 96

_BINS = 32  # of the histogram of costs, each one nat wide
_BEAM_SLACK = 24  # by which the beam widens in a step, and passes the histogram's cut


@kernel
def search_step(state: SearchState, silence_cost: int) -> int:
    """Returns the offset of the token in each kind of tail, or 0: first | second << 15."""
    note_entropy(state)
    enter(state, silence_cost)
    rank(state)
    slots = Array[u16](state, state.slots) if state.slots else Array[u16].local(FEW_SLOTS)
    _clear(Array[i32](slots), state.slot_mask + 1 >> 1)
    advance(state, slots)
    return state.tails[0] | state.tails[1] << 15


@kernel
def note_entropy(state: SearchState) -> None:
    """A proxy for the scorer's entropy: log2 of how many senones compete, in quarters.

    In muffled talk every senone is cheap, and so is any sentence. `entropies` holds it for
    each of the last 256 steps.
    """
    competing_senones = 0  # Q8
    for cost in walk(state.senones, state.costs):
        if cost[0] < 32:
            competing_senones += 256 >> (cost[0] >> 2)
    total = 0
    while competing_senones > 280:
        competing_senones = competing_senones * 215 >> 8
        total += 1
    state.entropies[state.step & 255] = total


@kernel
def enter(state: SearchState, silence_cost: int) -> None:
    """Follow the background, and add tokens for sentences that begin in this step."""
    abandoned = state.best + _ABANDON_COST + (state.garbage_cost >> 1)
    state.background = min(state.background, abandoned)
    lead = state.lead >> 1

    # A sentence starts after a pause, or straight after another.
    cost = state.background + min(lead, _MOST_LEAD_COST) if state.is_open else DROPPED
    previous, its_lead = 0, lead
    for kind in range(2):
        if state.tails[kind]:
            tail = Token(state, state.tails[kind])
            if tail.age < PAUSE_STEPS and tail.cost + _CHAIN_COST < cost:
                cost = tail.cost + _CHAIN_COST
                previous, its_lead = tail.history, tail.tally >> TRAIL_SHIFT
    begin_sentence(state, 0, cost, previous, its_lead)
    begin_sentence(state, 1, state.background, 0, lead)

    state.lead += silence_cost - (state.lead + 3 >> 2)
    state.voice = state.voice + silence_cost & 0xFFFF


@kernel
def begin_sentence(state: SearchState, anywhere: int, cost: int, previous: int, lead: int) -> None:
    node, number = state.anywhere if anywhere else state.start, state.record_count
    if node == 0 or cost >= DROPPED or number >= state.record_room:
        return
    state.record_count += 1
    record = records_of(state)[number]
    record.label, record.when, record.voiced = BEGUN, state.step, state.voice
    record.history, record.runner_up, record.tally = previous, 0, anywhere
    record.margin, record.phone_sum, record.hash = NO_RUNNER_UP, min(lead, 255), 0

    token = tokens_of(state)[state.token_count]
    state.token_count += 1
    token.node, token.cost, token.history = node, cost, number
    token.caller = token.rule = token.sound = 0
    token.runner_up = token.tally = token.phone_sum = token.phone_cost = token.age = 0
    token.margin = NO_RUNNER_UP


@kernel
def rank(state: SearchState) -> None:
    """Renormalise, sort the tokens by whole nats, and narrow the beam by histogram pruning."""
    tokens, count = tokens_of(state), state.token_count
    least = min(state.best, state.background)
    state.background -= least
    histogram = Array[u16].local(_BINS + 1)  # the last is for those beyond any beam
    for nats in range(_BINS + 1):
        histogram[nats] = 0
    for token in walk(count, tokens):
        token[0].cost = cost = min(token[0].cost - least, WIDEST_BEAM + 1)
        histogram[cost >> 3] += 1

    beam, cheaper = min(state.beam + _BEAM_SLACK, WIDEST_BEAM), 0
    wanted = state.token_room * 5 >> 3
    for nats in range(_BINS):
        histogram[nats], cheaper = cheaper, cheaper + histogram[nats]
        if cheaper > wanted:
            beam = min(beam, (nats << 3) + _BEAM_SLACK)
    room = state.ranked_room
    state.ranked_count, state.beam = min(cheaper, room), beam

    ranked = Array[Token](state, state.ranked)
    for token in walk(count, tokens):
        nats = token[0].cost >> 3
        if nats < _BINS and histogram[nats] < room:
            copy = Array[i32](ranked + histogram[nats])
            for word in unrolled(Token.SIZE // 4):
                copy[word] = Array[i32](token)[word]
            histogram[nats] += 1


def _clear(words: Array[i32], count: int) -> None:
    end = words + count
    while words != end:
        for k in unrolled(4):
            words[k] = 0
        words += 4
