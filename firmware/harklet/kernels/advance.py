"""Token passing: every token moves on through the graph by one step of sound.

A token may stay in its node, or pass along arcs and through the nodes that take no time, until
it comes to one that emits. There it pays for the step's sound. Of the tokens that meet in a
node the cheapest survives, and remembers the best loser that had other words.
"""

from ..kernel_language import Array, Struct, clamp, i32, kernel, u16, walk
from ..table.graph_format import (
    ARCS_SHIFT,
    BRIEF,
    CALL,
    END,
    FALLS,
    GARBAGE,
    GATE,
    HOPS,
    JUNCTION,
    KIND_MASK,
    PAGE_SHIFT,
    RETURN,
    SILENCE,
    SOUND,
    TAIL,
    WORD,
    Cell,
)
from .search import (
    DROPPED,
    ENDED,
    PAUSE_STEPS,
    PAUSED,
    PHONE_BITS,
    SearchState,
    Token,
    records_of,
    tokens_of,
)

_TAIL_TOLERANCE = 16  # of silence's cost in a tail, above which it counts
_EFFORT_PER_TOKEN = 40  # caps a step's work
_NODE_EFFORT = 4  # a pruned arc takes 1
_STACK_DEPTH = 66
_DEAD_END = 0  # as a node's head: it has no arcs


class Path(Struct):
    """A token on its way."""

    node: i32
    caller: i32
    cost: i32
    history: i32
    staying: i32  # whether it was in this node in the last step


class Branch(Struct):
    """A node whose arcs are still to be tried."""

    arc: u16  # the next one's cell
    remaining: u16
    cost: u16
    history: u16
    caller: u16


class Beam(Struct):
    """The tokens of the next step, so far."""

    tokens: Array[Token]
    slots: Array[u16]
    count: i32
    best: i32
    bound: i32  # a path must cost less
    squeeze: i32  # of the bound, by each token in a crowd: the last quarter halves the beam
    garbage_cost: i32
    effort: i32  # that is left
    stack: Array[Branch]
    stack_top: Array[Branch]


@kernel
def advance(state: SearchState, slots: Array[u16]) -> None:
    """Tokens go cheapest first, so it is the worst that are lost when room or effort runs out."""
    beam, path = Beam.local(), Path.local()
    beam.stack = beam.stack_top = Array[Branch].local(_STACK_DEPTH)
    beam.slots = slots
    _open_beam(state, beam)
    for ranked in walk(state.ranked_count, Array[Token](state, state.ranked)):
        token = ranked[0]
        path.node, path.caller, path.staying = token.node, token.caller, token.age
        path.cost, path.history = token.cost, token.history
        while beam.effort >= _NODE_EFFORT:
            beam.effort -= _NODE_EFFORT
            if not _visit(state, beam, token, path):
                break
    state.token_count, state.best = beam.count, beam.best
    state.step = state.step + 1 & 0xFFFF


def _open_beam(state: SearchState, beam: Beam) -> None:
    beam.tokens, beam.count = tokens_of(state), 0
    beam.garbage_cost = min(state.costs[SILENCE], state.garbage_cost)
    state.background += beam.garbage_cost
    beam.best, beam.bound = DROPPED, state.background + state.beam
    beam.squeeze = 1
    while beam.squeeze * state.token_room <= 2 * state.beam:
        beam.squeeze += 1
    beam.effort = state.token_room * _EFFORT_PER_TOKEN
    state.tails[0] = state.tails[1] = 0


def _visit(state: SearchState, beam: Beam, token: Token, path: Path) -> bool:
    """Do what the path's node asks, and move the path to its next node. False if there is none."""
    cell = _cell(state, path.node)
    head = cell.head
    kind = head & KIND_MASK
    if kind <= TAIL:
        _emit(state, beam, token, path, head, cell)
        if path.staying:
            path.staying = 0
        elif kind == BRIEF:
            path.cost += state.skip_cost
        else:
            head = _DEAD_END
    elif kind == JUNCTION:
        pass
    elif kind == GATE:
        if not state.enabled[cell.value]:
            head = _DEAD_END
    elif kind == CALL:
        path.caller, path.node = path.node, cell.value
        return True
    else:
        head = _close_word(state, beam, token, path, cell)

    if head != _DEAD_END and path.cost < beam.bound:
        if head & HOPS:
            path.node = cell.value
            return True
        arcs = head >> ARCS_SHIFT
        if arcs:
            _push_arcs(beam, path, arcs)
        if head & FALLS:
            path.node += arcs + 1
            return True
    return _take_next_arc(state, beam, path)


def _cell(state: SearchState, index: int) -> Cell:
    return state.pages[index >> PAGE_SHIFT][index]


def _push_arcs(beam: Beam, path: Path, arcs: int) -> None:
    if beam.stack_top != beam.stack + _STACK_DEPTH:
        branch = beam.stack_top[0]
        beam.stack_top += 1
        branch.arc, branch.remaining = path.node + 1, arcs
        branch.cost, branch.history, branch.caller = path.cost, path.history, path.caller


def _take_next_arc(state: SearchState, beam: Beam, path: Path) -> bool:
    """Depth first: the next arc, of the latest branch, that is within the beam."""
    while beam.stack_top != beam.stack:
        branch = beam.stack_top[-1]
        index, remaining = branch.arc, branch.remaining - 1
        branch.arc, branch.remaining = index + 1, remaining
        if remaining == 0:
            beam.stack_top += -1
        arc = _cell(state, index)
        path.cost = branch.cost + arc.value
        if path.cost < beam.bound:
            path.node, path.history, path.caller = arc.head, branch.history, branch.caller
            return True
        beam.effort -= 1
    return False


def _emit(state: SearchState, beam: Beam, token: Token, path: Path, head: int, cell: Cell) -> None:
    """Spend this step in the path's node."""
    kind, age = head & KIND_MASK, token.age
    tallied = 0  # the part of the cost that tells how well the sentence fits
    if kind < GARBAGE:
        senone = head - HOPS >> ARCS_SHIFT if head & HOPS else cell.value
        cost = tallied = state.costs[senone]
    else:
        cost = beam.garbage_cost
        if kind == TAIL and not path.staying:
            age = 0
        elif kind == TAIL and age < PAUSE_STEPS:
            tallied = max(state.costs[SILENCE] - _TAIL_TOLERANCE, 0)
            if cell.value == 0:  # a pause must follow
                cost = state.costs[SILENCE]
    cost += path.cost
    if cost >= beam.bound:
        return

    account = _account(state, token, path)
    slot, holder = _find(state, beam, path)
    if slot[0]:
        if not _recombine(state, holder, path.history, cost, account):
            return
    elif beam.count < state.token_room:
        holder = _add_token(state, beam, path, slot)
        holder.runner_up, holder.margin = account.runner_up, account.margin
        if kind == TAIL:
            state.tails[cell.value & 1] = int(holder) - int(state)
    else:
        return

    holder.cost, holder.history, holder.age = cost, path.history, min(age + 1, 255)
    tally = account.tally + (tallied << PHONE_BITS)
    if kind == SOUND and not path.staying:  # a phone begins
        tally += 1
        holder.phone_cost = change = tallied >> 1
    else:
        change = (tallied >> 1) - token.phone_cost + 1 >> 1
        holder.phone_cost = token.phone_cost + change
    phone_sum = account.phone_sum + change
    if tally >> 16 or phone_sum >> 8:  # they saturate
        tally, phone_sum = tally | 0xFFC0 if tally >> 16 else tally, clamp(phone_sum, 0, 255)
    holder.tally, holder.phone_sum = tally, phone_sum
    if cost < beam.best:
        beam.best = cost
        beam.bound = min(beam.bound, cost + state.beam)


def _account(state: SearchState, token: Token, path: Path) -> Token:
    """What holds the runner-up, margin, tally and phone sum of the path's word so far."""
    return token if path.history == token.history else state.blank


def _find(state: SearchState, beam: Beam, path: Path) -> tuple[Array[u16], Token]:
    """The node's slot, by linear probing. If that is not empty, also the token that holds it."""
    index = (path.node + path.caller) * 5
    while True:
        slot = beam.slots + (index & state.slot_mask)
        holder = beam.tokens[slot[0] - 1]
        if slot[0] == 0 or (holder.node == path.node and holder.caller == path.caller):
            return slot, holder
        index += 1


def _add_token(state: SearchState, beam: Beam, path: Path, slot: Array[u16]) -> Token:
    added = beam.tokens[beam.count]
    slot[0] = beam.count = beam.count + 1
    added.node, added.caller = path.node, path.caller
    if beam.count > state.token_room * 3 >> 2:
        beam.bound -= beam.squeeze
    return added


def _recombine(state: SearchState, holder: Token, history: int, cost: int, account: Token) -> bool:
    """Whether a path beats the node's holder. Leaves there the winner's runner-up and margin.

    The loser is a candidate for that. If both have the same words, the loser's own runner-up is.
    """
    records = records_of(state)
    same_words = records[history].hash == records[holder.history].hash
    lead = holder.cost - cost
    if lead > 0:
        loser, runner_up, margin = holder.history, holder.runner_up, holder.margin
        holder.runner_up, holder.margin = account.runner_up, account.margin
    else:
        loser, runner_up, margin = history, account.runner_up, account.margin
    if not same_words:
        runner_up, margin = loser, 0
    margin += abs(lead) >> 1
    if margin < holder.margin:
        holder.runner_up, holder.margin = runner_up, margin
    return lead > 0


def _close_word(state: SearchState, beam: Beam, token: Token, path: Path, cell: Cell) -> int:
    """Add a record at a WORD, END or RETURN. Returns the head of the node whose arcs come next."""
    head, label, number = cell.head, cell.value, state.record_count
    kind = head & KIND_MASK
    if kind == WORD:
        path.cost += state.word_cost
    if path.cost >= beam.bound or number >= state.record_room:
        return _DEAD_END
    if kind == RETURN and not path.caller:
        return _DEAD_END
    if kind == END:
        label |= ENDED

    records = records_of(state)
    record, words_hash = records[number], records[path.history].hash
    if not path.caller:  # fillers and pauses do not make a sentence another one
        words_hash = words_hash * 4513 + label + 1
    if kind == RETURN:
        label, path.node, path.caller = PAUSED, path.caller, 0
        head = _cell(state, path.node).head
    record.label, record.history, record.hash = label, path.history, words_hash
    record.when, record.voiced = state.step, state.voice - state.costs[SILENCE]
    account = _account(state, token, path)
    record.runner_up, record.margin = account.runner_up, account.margin
    record.tally, record.phone_sum = account.tally, account.phone_sum
    state.record_count, path.history = number + 1, number
    return head
