"""One step of the beam Viterbi search, over the state that `search` describes."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# As in `search`: a kernel sees no constants but its own module's.
_TOKENS = const(0)
_SPARE = const(1)
_RECORDS = const(2)
_SLOTS = const(3)
_ORDER = const(4)
_STACK = const(5)
_SLOT_MASK = const(6)
_TOKEN_ROOM = const(7)
_RECORD_ROOM = const(8)
_WORD_COST = const(12)
_GARBAGE_COST = const(13)
_TOKEN_COUNT = const(14)
_RECORD_COUNT = const(15)
_STEP = const(16)
_BEAM = const(17)
_BEST = const(18)
_BACKGROUND = const(19)
_VOICE = const(21)
_TAILS = const(22)
_ORDERED = const(24)
_PAGES = const(32)
_NODE = const(0)
_RETURN = const(1)
_COST = const(2)
_HISTORY = const(3)
_RIVAL = const(4)
_TALLY = const(5)
_MARGIN = const(12)
_PHONE_SUM = const(13)
_PHONE_COST = const(14)
_AGE = const(15)
_LABEL = const(0)
_WHEN = const(1)
_VOICED = const(2)
_PREVIOUS = const(3)
_HASH = const(7)
_PAUSED = const(0xFFFE)
_ENDED = const(0x8000)
_DROPPED = const(0xFFFF)
_PAUSE_STEPS = const(7)
_PHONE_BITS = const(6)
_STACK_BYTES = const(66 * 12)

# As in `nodes`.
_PAGE_SHIFT = const(12)
_KIND_MASK = const(15)
_FALLS = const(16)
_ARCS_SHIFT = const(5)
_HOPS = const(0x8000)
_SOUND = const(0)
_BRIEF = const(1)
_GARBAGE = const(2)
_TAIL = const(3)
_WORD = const(5)
_GATE = const(6)
_END = const(7)
_CALL = const(8)
_GO_BACK = const(9)

_TOLERANCE = const(16)  # of silence's cost in a tail, above which it counts
_EFFORT_PER_TOKEN = const(40)  # the cap on a step's work: a node takes 4, and a pruned arc 1


@micropython.viper
def advance(cell: ptr16, token: ptr16, costs: ptr8, enabled: ptr8) -> int:
    """Move every token on by one step of sound. Give `work` for both `cell` and `token`.

    They are the arguments that viper keeps in registers. Tokens go cheapest first, so it is
    the worst that are lost when room or the allowance of effort runs out. Returns both TAILS.
    """
    work = ptr32(cell)
    base = int(work)
    records = base + work[_RECORDS]
    made = base + work[_SPARE]
    slots = ptr16(base + work[_SLOTS])
    order = ptr16(base + work[_ORDER])
    bottom = base + work[_STACK]
    slot_mask = work[_SLOT_MASK]
    room = work[_TOKEN_ROOM]
    crowded = room * 3 >> 2
    effort = room * _EFFORT_PER_TOKEN
    garbage = costs[0] if costs[0] < work[_GARBAGE_COST] else work[_GARBAGE_COST]
    work[_BACKGROUND] += garbage
    work[_TAILS] = 0
    work[_TAILS + 1] = 0
    beam = work[_BEAM]
    squeeze = 1  # of the bound, by each token in a crowd: the last quarter halves the beam
    while squeeze * room <= beam << 1:
        squeeze += 1
    best = _DROPPED
    bound = work[_BACKGROUND] + beam
    count = 0

    for turn in range(work[_ORDERED]):
        source = ptr16(base + work[_TOKENS] + (order[turn] << 4))
        node = source[_NODE]
        back = source[_RETURN]
        cost = source[_COST]
        history = source[_HISTORY]
        age = ptr8(source)[_AGE]
        staying = age
        top = bottom
        while effort >= 4:
            effort -= 4
            page = _PAGES + (node >> _PAGE_SHIFT << 1)
            cell = ptr16((work[page] << 24 | work[page + 1]) + ((node & 4095) << 2))
            head = cell[0]
            kind = head & _KIND_MASK
            if kind <= _TAIL:
                if kind < _GARBAGE:
                    heard = costs[head - _HOPS >> _ARCS_SHIFT if head >= _HOPS else cell[1]]
                    total = cost + heard
                else:
                    heard = 0
                    total = cost + garbage
                    if kind == _TAIL:
                        if staying == 0:
                            age = 0
                        elif age < _PAUSE_STEPS:
                            if cell[1] == 0:
                                total = cost + costs[0]
                            if costs[0] > _TOLERANCE:
                                heard = costs[0] - _TOLERANCE
                if total < bound:
                    slot = (node + back * 41) * 5 & slot_mask
                    found = slots[slot]
                    while found:
                        token = ptr16(made + (found - 1 << 4))
                        if token[_NODE] == node and token[_RETURN] == back:
                            break
                        slot = slot + 1 & slot_mask
                        found = slots[slot]
                    rival = 0
                    margin = 255
                    if history == source[_HISTORY]:
                        rival = source[_RIVAL]
                        margin = ptr8(source)[_MARGIN]
                    wins = 0
                    if found:
                        gap = token[_COST] - total
                        ours = ptr16(records + (history << 4))[_HASH]
                        differs = ours ^ ptr16(records + (token[_HISTORY] << 4))[_HASH]
                        if gap > 0:
                            wins = 1
                            gap = (gap >> 1) + (0 if differs else ptr8(token)[_MARGIN])
                            if gap < margin:
                                margin = gap
                                rival = token[_HISTORY] if differs else token[_RIVAL]
                        else:
                            gap = (0 - gap >> 1) + (0 if differs else margin)
                            if gap < ptr8(token)[_MARGIN]:
                                ptr8(token)[_MARGIN] = gap
                                token[_RIVAL] = history if differs else rival
                    elif count < room:
                        wins = 1
                        token = ptr16(made + (count << 4))
                        count += 1
                        slots[slot] = count
                        token[_NODE] = node
                        token[_RETURN] = back
                        if kind == _TAIL:
                            work[_TAILS + (cell[1] & 1)] = int(token) - base
                        if count > crowded:
                            bound -= squeeze
                    if wins:
                        phone = heard >> 1
                        phones = phone
                        heard <<= _PHONE_BITS
                        if staying == 0 and kind == _SOUND:
                            heard += 1
                        else:
                            phones = phone - ptr8(source)[_PHONE_COST] + 1 >> 1
                            phone = ptr8(source)[_PHONE_COST] + phones
                        if history == source[_HISTORY]:
                            heard += source[_TALLY]
                            phones += ptr8(source)[_PHONE_SUM]
                        if phones >> 8:
                            phones = 0 if phones < 0 else 255
                        token[_COST] = total
                        token[_HISTORY] = history
                        token[_RIVAL] = rival
                        token[_TALLY] = heard | 0xFFC0 if heard >> 16 else heard
                        token[6] = margin | phones << 8
                        token[7] = phone | (age + 1 if age < 255 else age) << 8
                        if total < best:
                            best = total
                            if total + beam < bound:
                                bound = total + beam
                age = ptr8(source)[_AGE]
                if staying:
                    staying = 0
                elif kind == _BRIEF:
                    cost += work[_WORD_COST] >> 16
                else:
                    head = 0
            elif kind == _GATE:
                if enabled[cell[1]] == 0:
                    head = 0
            elif kind == _CALL:
                back = node
                node = cell[1]
                continue
            elif kind >= _WORD:
                number = work[_RECORD_COUNT]
                label = cell[1]
                if kind == _WORD:
                    cost += work[_WORD_COST] & 0xFFFF
                if cost < bound and number < work[_RECORD_ROOM] and (kind != _GO_BACK or back != 0):
                    work[_RECORD_COUNT] = number + 1
                    token = ptr16(records + (number << 4))
                    ours = ptr16(records + (history << 4))[_HASH]
                    if kind == _END:
                        label |= _ENDED
                    if back == 0:  # fillers and pauses do not make a sentence another one
                        ours = ours * 4513 + label + 1
                    if kind == _GO_BACK:
                        label = _PAUSED
                        node = back
                        back = 0
                        page = _PAGES + (node >> _PAGE_SHIFT << 1)
                        head = ptr16((work[page] << 24 | work[page + 1]) + ((node & 4095) << 2))[0]
                    token[_LABEL] = label
                    token[_WHEN] = work[_STEP]
                    token[_VOICED] = work[_VOICE] - costs[0]
                    token[_PREVIOUS] = history
                    token[_HASH] = ours
                    ptr32(token)[2] = 0
                    token[6] = 255
                    if history == source[_HISTORY]:
                        ptr32(token)[2] = ptr32(source)[2]
                        token[6] = source[6]
                    history = number
                else:
                    head = 0

            if cost < bound:
                if head >= _HOPS:
                    node = cell[1]
                    continue
                arcs = head >> _ARCS_SHIFT
                if arcs != 0 and top < bottom + _STACK_BYTES:
                    cell = ptr16(top)
                    top += 12
                    cell[0] = node + 1
                    cell[1] = arcs
                    cell[2] = cost
                    cell[3] = history
                    cell[4] = back
                if head & _FALLS:
                    node += arcs + 1
                    continue
            node = 0
            while top > bottom:
                token = ptr16(top - 12)
                arc = token[0]
                token[0] = arc + 1
                token[1] -= 1
                if token[1] == 0:
                    top -= 12
                page = _PAGES + (arc >> _PAGE_SHIFT << 1)
                cell = ptr16((work[page] << 24 | work[page + 1]) + ((arc & 4095) << 2))
                cost = token[2] + cell[1]
                if cost < bound:
                    node = cell[0]
                    history = token[3]
                    back = token[4]
                    break
                effort -= 1
            if node == 0:
                break

    work[_SPARE] = work[_TOKENS]
    work[_TOKENS] = made - base
    work[_TOKEN_COUNT] = count
    work[_BEST] = best
    work[_STEP] = work[_STEP] + 1 & 0xFFFF
    return work[_TAILS] | work[_TAILS + 1] << 15
