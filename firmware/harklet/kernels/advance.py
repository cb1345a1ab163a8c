"""Token passing: every token moves on through the graph by one step of sound.

A token may stay in its state, or pass along arcs and through the nodes that take no time, until
it comes to a state that emits. There it pays for the step's sound.

The graph holds phones, and their states are chosen here, by the phones on either side. A phone's
first state lies at its own node. Its second lies at each node from which an arc leads to the next
phone, once for each senone that those next phones ask for.

A rapid match keeps unlikely states from being entered at all. The scorer has heard 180 ms beyond
this step, so what a state costs now foretells what it will cost next, and a path enters it only
if it could pay twice. That cost is only looked at, and never charged.
"""

from ..kernel_language import Array, kernel, u16, walk
from ..table.graph_format import (
    ARCS_SHIFT,
    BRIEF,
    CALL,
    EDGE,
    END,
    EXIT,
    FALLS,
    GARBAGE,
    GATE,
    HOPS,
    KIND_MASK,
    PAGE_SHIFT,
    PAIR,
    PAUSE,
    PHONE,
    RETURN,
    RULE,
    SECOND_ARC,
    SILENCE,
    SOUND,
    TAIL,
    WORD,
    Cell,
    variants_between,
)
from .recombination import Beam, Path, account_of, keep
from .search import (
    DROPPED,
    ENDED,
    PAUSE_STEPS,
    PAUSED,
    SearchState,
    Token,
    records_of,
    tokens_of,
)

_TAIL_TOLERANCE = 16  # of silence's cost in a tail, above which it counts
_EFFORT_PER_TOKEN = 40  # caps a step's work
_NODE_EFFORT = 2  # an arc takes 1
_STACK_DEPTH = 32

# As a path's `variant`.
_PENDING = -1  # its phone's second state is still to come
_SETTLED = -2  # it is between phones


@kernel
def advance(state: SearchState, slots: Array[u16]) -> None:
    """Tokens go cheapest first, so it is the worst that are lost when room or effort runs out."""
    stack, beam = Array[Path].local(_STACK_DEPTH), Beam.local()  # so the beam has low offsets
    beam.slots = slots
    _open_beam(state, beam)
    for token in walk(state.ranked_count, Array[Token](state, state.ranked)):
        if token[0].cost < beam.bound:
            beam.token = token
            _spread(state, beam, token[0], stack)
    state.token_count, state.best = beam.count, beam.best
    state.step = state.step + 1 & 0xFFFF


def _open_beam(state: SearchState, beam: Beam) -> None:
    beam.tokens, beam.count = tokens_of(state), 0
    beam.garbage_cost = min(state.costs[SILENCE], state.garbage_cost)
    state.background += beam.garbage_cost
    beam.best, beam.bound = DROPPED, state.background + state.beam
    beam.squeeze = 2
    while beam.squeeze * state.token_room <= 4 * state.beam:
        beam.squeeze += 2
    beam.effort = state.token_room * _EFFORT_PER_TOKEN
    state.tails[0] = state.tails[1] = 0
    ties = state.ties[0]
    beam.bits, beam.mask = ties.bits, (1 << ties.bits) - 1
    beam.ties, beam.costs, beam.rapid_match = state.ties, state.costs, state.rapid_match


def _spread(state: SearchState, beam: Beam, token: Token, stack: Array[Path]) -> None:
    """Depth first. The stack holds the paths whose nodes still have arcs to try."""
    top, path, staying = stack, stack[0], token.age
    path.node, path.caller, path.rule = token.node, token.caller, token.rule
    path.cost, path.history = token.cost, token.history
    path.context, path.variant = SILENCE, _SETTLED
    source = 0  # the node before the path's
    while beam.effort > 0:
        beam.effort -= _NODE_EFFORT
        _visit(state, beam, token, path, staying, source)
        staying = 0
        while True:
            path = top[0]
            node, cost = _take_arcs(state, beam, path)
            if node:
                break
            if top == stack:
                return
            top += -1
        source = path.node
        if (path.free or path.arc != path.end) and top != stack + (_STACK_DEPTH - 1):
            top += 1
            parent, path = path, top[0]
            path.caller, path.rule, path.history = parent.caller, parent.rule, parent.history
            path.context, path.variant = parent.context, parent.variant
        path.node, path.cost = node, cost


def _visit(
    state: SearchState, beam: Beam, token: Token, path: Path, staying: int, source: int
) -> None:
    """Do what the path's node asks, and list the arcs that it may then take."""
    cell = _cell(state, path.node)
    head = cell.head
    kind, value = head & KIND_MASK, _value(cell, head)
    path.seen = path.free = path.arc = path.end = 0
    sound = token.sound if staying else 0
    if sound:
        half, variant = sound >> beam.bits, sound & beam.mask
        _emit_half(state, beam, path, path.node, half, variant, path.cost, 0)
        path.context, path.variant = half >> 1, variant if half & 1 else _PENDING
        if kind == PAIR and half >> 1 == value & 255:
            path.free = path.node  # which stands for its second phone
            return
    elif kind <= TAIL:
        _emit(state, beam, token, path, kind, value, staying)
        if not staying:
            if kind != BRIEF:
                return
            path.cost += state.skip_cost
    elif kind in (EDGE, PAUSE):
        path.context, path.variant = value, _SETTLED
        if kind == PAUSE:
            path.caller = source
    elif kind == GATE:
        if not state.enabled[value]:
            return
    elif kind in (WORD, END, RETURN) and not _close_word(state, beam, token, path, kind, value):
        return

    if kind in (CALL, RULE):
        path.free = value
        if kind == CALL:
            path.caller = path.node
        else:
            path.rule = path.node
        return
    if kind in (RETURN, EXIT):
        if kind == RETURN:
            path.node, path.caller = path.caller, 0
        else:
            path.node, path.rule = path.rule, 0
        cell = _cell(state, path.node)  # with no call, cell 0, which has no arcs
        head = cell.head
    if head & HOPS:
        path.free = cell.value
        return
    arc = path.node + 1
    end = arc + (head >> ARCS_SHIFT)
    if kind == EXIT:
        if arc + (value >> 1) < end:
            both = _cell(state, arc + (value >> 1))
            path.free = max(both.value - SECOND_ARC, 0) if value & 1 else both.head
        return
    if head & FALLS:
        path.free = end
    path.arc, path.end = arc, end


def _cell(state: SearchState, index: int) -> Cell:
    return state.pages[index >> PAGE_SHIFT][index]


def _value(cell: Cell, head: int) -> int:
    return head - HOPS >> ARCS_SHIFT if head >= HOPS else cell.value


def _take_arcs(state: SearchState, beam: Beam, path: Path) -> tuple[int, int]:
    """Enter phones, up to an arc that leads elsewhere. Returns its target, or 0, and the cost."""
    leaving = path.variant
    while True:
        target, cost = path.free, 0
        if target:
            path.free = 0
        elif path.arc != path.end:
            arc = _cell(state, path.arc)
            path.arc += 1
            target, cost = arc.head, arc.value
            if cost >= SECOND_ARC:
                path.free, cost = cost - SECOND_ARC, 0
        else:
            return 0, 0
        beam.effort -= 1
        cell = _cell(state, target)
        head = cell.head
        kind = head & KIND_MASK
        if kind < EDGE:
            if leaving >= 0:
                continue
            cost += path.cost
            return target if cost < beam.bound else 0, cost

        phone = _value(cell, head)
        if kind == PAIR:
            phone = phone >> 8 if target == path.node else phone & 255
        elif kind == PAUSE and leaving == _SETTLED:
            continue
        pair = variants_between(beam.ties[0], path.context, phone)
        variant = pair & beam.mask
        if leaving >= 0:
            if variant != leaving:
                continue
            if not path.seen:  # the token has paid for this arc, the cheapest of its senone's
                path.seen, path.cost = 1, path.cost - cost
        cost = max(cost + path.cost, 0)
        if cost >= beam.bound:
            return 0, 0
        if leaving == _PENDING:
            seen = path.seen
            if not seen >> variant & 1:
                path.seen = seen | 1 << variant
                _emit_half(state, beam, path, path.node, 2 * path.context + 1, variant, cost, 1)
            cost += state.skip_cost
        if kind < PHONE:
            return target, cost
        _emit_half(state, beam, path, target, 2 * phone, pair >> beam.bits & beam.mask, cost, 1)


def _emit_half(
    state: SearchState,
    beam: Beam,
    path: Path,
    node: int,
    half: int,
    variant: int,
    cost: int,
    entering: int,
) -> None:
    """Spend this step in that half of a phone."""
    tallied = beam.costs[beam.ties[0].senones[half] + variant]
    cost += tallied
    if cost + (tallied * beam.rapid_match if entering else 0) < beam.bound:
        beam.node, beam.sound = node, half << beam.bits | variant
        beam.tallied, beam.begins = tallied, entering & ~half
        keep(state, beam, path, cost)


def _emit(
    state: SearchState, beam: Beam, token: Token, path: Path, kind: int, value: int, staying: int
) -> None:
    """Spend this step in the path's node, which is no phone."""
    tallied = 0
    if kind < GARBAGE:
        cost = tallied = state.costs[value]
    else:
        cost = beam.garbage_cost
        if kind == TAIL and staying and token.age < PAUSE_STEPS:
            tallied = max(state.costs[SILENCE] - _TAIL_TOLERANCE, 0)
            if value == 0:  # a pause must follow
                cost = state.costs[SILENCE]
    cost += path.cost
    if cost + (0 if staying else tallied * beam.rapid_match) >= beam.bound:
        return
    beam.node, beam.sound = path.node, 0
    beam.tallied, beam.begins = tallied, 1 if kind == SOUND and not staying else 0
    offset = keep(state, beam, path, cost)
    if offset and kind == TAIL:
        state.tails[value & 1] = offset
        if not staying:
            Token(state, offset).age = 1


def _close_word(
    state: SearchState, beam: Beam, token: Token, path: Path, kind: int, label: int
) -> bool:
    """Add a record at a WORD, END or RETURN. False if the path ends here."""
    number = state.record_count
    if kind == WORD:
        path.cost += state.word_cost
    if path.cost >= beam.bound or number >= state.record_room:
        return False
    if kind != WORD:
        label = label | ENDED if kind == END else PAUSED

    records = records_of(state)
    record, words_hash = records[number], records[path.history].hash
    if not path.caller:  # fillers and pauses do not make a sentence another one
        words_hash = words_hash * 4513 + label + 1
    record.label, record.history, record.hash = label, path.history, words_hash
    record.when, record.voiced = state.step, state.voice - state.costs[SILENCE]
    account = account_of(state, token, path)
    record.runner_up, record.margin = account.runner_up, account.margin
    record.tally, record.phone_sum = account.tally, account.phone_sum
    state.record_count, path.history = number + 1, number
    return True
