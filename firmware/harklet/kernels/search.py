"""Token passing over the graph: one step of a beam Viterbi search.

All state is in one buffer, `work`: a header of 32-bit words, then the arrays that it locates.
A token is a path that has reached a node. What it has said is a chain of records. Costs are in
1/8 nat, less that of the best path, so none passes 2**16 however long someone talks.
"""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# The header. The first six are offsets in bytes.
TOKENS = const(0)
SPARE = const(1)  # tokens of the next step
RECORDS = const(2)
SLOTS = const(3)  # a hash table from (node, return) to a token's number + 1
ORDER = const(4)  # token numbers, cheapest first
STACK = const(5)
SLOT_MASK = const(6)
TOKEN_ROOM = const(7)
RECORD_ROOM = const(8)
START = const(9)  # the node that follows a pause or a sentence
ANYWHERE = const(10)
IS_OPEN = const(11)  # whether a pause is enough to enter START
WORD_COST = const(12)
GARBAGE_COST = const(13)
TOKEN_COUNT = const(14)
RECORD_COUNT = const(15)
STEP = const(16)  # modulo 2**16
BEAM = const(17)
BEST = const(18)  # the cheapest token's cost
BACKGROUND = const(19)  # the cost of explaining the sound with no grammar
LEAD = const(20)  # how unlike a pause the last few steps were
VOICE = const(21)  # the sum of silence's costs, modulo 2**16
TAILS = const(22)  # for each kind of tail, its token's offset or 0
ORDERED = const(24)
PAGES = const(25)  # two words for each address
_COUNTS = const(57)
HEADER_BYTES = const(57 * 4 + 33 * 4)
STACK_BYTES = const(66 * 12)

# A token, in 16-bit halves.
ENTRY_BYTES = const(16)  # of a token or a record
NODE = const(0)
RETURN = const(1)
COST = const(2)
HISTORY = const(3)  # a record's number
RIVAL = const(4)  # the best history with other words that lost to this one since that record
DEFICIT = const(5)  # the sum of senone costs since that record
# And in bytes, as quarter nats.
MARGIN = const(12)  # by which the rival lost; 255 if there is none
WORST = const(13)  # the highest _RUN since that record
_RUN = const(14)  # the cost of the present stretch of bad sound, above _TOLERANCE a step
AGE = const(15)  # steps since the sentence began or, in a tail, ended; at most 255

# A record closes a word, with that word's RIVAL, DEFICIT, MARGIN and WORST. Record 0 is none.
LABEL = const(0)
WHEN = const(1)
VOICED = const(2)
PREVIOUS = const(3)
_HASH = const(7)  # of the sentence's labels so far
# LABELs. In BEGUN, WORST is the lead, DEFICIT 1 from ANYWHERE, PREVIOUS a sentence just before.
BEGUN = const(0xFFFF)
PAUSED = const(0xFFFE)
ENDED = const(0x8000)  # set in the LABEL of an END

PAUSE_STEPS = const(7)
WIDEST_BEAM = const(255)
DROPPED = const(0xFFFF)
_TOLERANCE = const(16)
_ABANDON_COST = const(48)  # for the background to take over from the best path
_CHAIN_COST = const(32)  # for a sentence to follow another with no pause
_MOST_LEAD_COST = const(96)
_VISITS_PER_TOKEN = const(10)  # the cap on a step's work, whatever the graph

# As in nodes.py: a kernel sees no constants but its own module's.
_PAGE_SHIFT = const(12)
_KIND_MASK = const(15)
_FALLS = const(16)
_ARCS_SHIFT = const(5)
_BRIEF = const(1)
_GARBAGE = const(2)
_TAIL = const(3)
_WORD = const(5)
_GATE = const(6)
_END = const(7)
_CALL = const(8)
_RETURN = const(9)
_SKIP_COST = const(12)


@micropython.viper
def enter(work: ptr32, silence: int) -> int:
    """Follow the background, and add tokens for sentences that begin in this step."""
    background = work[BACKGROUND]
    if background > work[BEST] + _ABANDON_COST:
        background = work[BEST] + _ABANDON_COST
    work[BACKGROUND] = background
    for way in range(2):
        node = work[START + way]
        lead = work[LEAD] >> 1
        cost = background
        previous = 0
        if way == 0:
            cost += lead if lead < _MOST_LEAD_COST else _MOST_LEAD_COST
            if work[IS_OPEN] == 0:
                cost = DROPPED
            for kind in range(2):
                if work[TAILS + kind]:
                    tail = ptr16(int(work) + work[TAILS + kind])
                    if ptr8(tail)[AGE] < PAUSE_STEPS and tail[COST] + _CHAIN_COST < cost:
                        cost = tail[COST] + _CHAIN_COST
                        previous = tail[HISTORY]
                        lead = ptr8(tail)[WORST]
        number = work[RECORD_COUNT]
        if node != 0 and cost < DROPPED and number < work[RECORD_ROOM]:
            work[RECORD_COUNT] = number + 1
            entry = ptr32(int(work) + work[RECORDS] + number * ENTRY_BYTES)
            entry[0] = BEGUN | work[STEP] << 16
            entry[1] = work[VOICE] | previous << 16
            entry[2] = way << 16
            entry[3] = 255 | (lead if lead < 255 else 255) << 8
            entry = ptr32(int(work) + work[TOKENS] + work[TOKEN_COUNT] * ENTRY_BYTES)
            work[TOKEN_COUNT] += 1
            entry[0] = node
            entry[1] = cost | number << 16
            entry[2] = 0
            entry[3] = 255  # an AGE of 0, outside a tail, says that the node is yet to be entered
    work[LEAD] += silence - (work[LEAD] + 3 >> 2)
    work[VOICE] = work[VOICE] + silence & 0xFFFF
    return 0


@micropython.viper
def rank(work: ptr32) -> int:
    """Renormalise, sort the tokens by whole nats, and narrow the beam if they are too many."""
    counts = ptr32(int(work) + _COUNTS * 4)
    tokens = ptr16(int(work) + work[TOKENS])
    end = work[TOKEN_COUNT] << 3
    base = work[BEST] if work[BEST] < work[BACKGROUND] else work[BACKGROUND]
    work[BACKGROUND] -= base
    for at in range(33):
        counts[at] = 0
    for at in range(COST, end, 8):
        cost = tokens[at] - base
        if cost > WIDEST_BEAM:
            cost = WIDEST_BEAM + 1
        tokens[at] = cost
        counts[cost >> 3] += 1
    beam = work[BEAM] + 24
    total = 0
    wanted = work[TOKEN_ROOM] * 5 >> 3
    for at in range(32):
        total += counts[at]
        counts[at] = total - counts[at]
        if total > wanted and beam > (at << 3) + 24:
            beam = (at << 3) + 24
    counts[32] = total
    work[ORDERED] = total
    work[BEAM] = beam if beam < WIDEST_BEAM else WIDEST_BEAM
    order = ptr16(int(work) + work[ORDER])
    for at in range(COST, end, 8):
        cost = tokens[at] >> 3
        order[counts[cost]] = at >> 3
        counts[cost] += 1
    counts = ptr32(int(work) + work[SLOTS])
    for at in range(work[SLOT_MASK] + 1 >> 1):
        counts[at] = 0
    return 0


@micropython.viper
def advance(cell: ptr16, token: ptr16, costs: ptr8, enabled: ptr8) -> int:
    """Move every token on by one step of sound. Give `work` for both `cell` and `token`.

    They are the arguments that viper keeps in registers. Tokens go cheapest first, so it is
    the worst that are lost when room or the allowance of visits runs out. Returns both TAILS.
    """
    work = ptr32(cell)
    base = int(work)
    records = base + work[RECORDS]
    made = base + work[SPARE]
    slots = ptr16(base + work[SLOTS])
    order = ptr16(base + work[ORDER])
    bottom = base + work[STACK]
    slot_mask = work[SLOT_MASK]
    room = work[TOKEN_ROOM]
    crowded = room * 3 >> 2
    visits = room * _VISITS_PER_TOKEN
    garbage = costs[0] if costs[0] < work[GARBAGE_COST] else work[GARBAGE_COST]
    work[BACKGROUND] += garbage
    work[TAILS] = 0
    work[TAILS + 1] = 0
    beam = work[BEAM]
    best = DROPPED
    bound = work[BACKGROUND] + beam
    count = 0

    for turn in range(work[ORDERED]):
        source = ptr16(base + work[TOKENS] + (order[turn] << 4))
        node = source[NODE]
        back = source[RETURN]
        cost = source[COST]
        history = source[HISTORY]
        age = ptr8(source)[AGE]
        staying = age
        top = bottom
        while visits > 0:
            visits -= 1
            page = PAGES + (node >> _PAGE_SHIFT << 1)
            cell = ptr16((work[page] << 24 | work[page + 1]) + ((node & 4095) << 2))
            head = cell[0]
            kind = head & _KIND_MASK
            if kind <= _TAIL:
                if kind < _GARBAGE:
                    heard = costs[cell[1]]
                    total = cost + heard
                else:
                    heard = 0
                    total = cost + garbage
                    if kind == _TAIL:
                        if staying == 0:
                            age = 0
                        elif age < PAUSE_STEPS:
                            heard = costs[0]
                            if cell[1] == 0:
                                total = cost + heard
                if total < bound:
                    slot = (node + back * 41) * 5 & slot_mask
                    found = slots[slot]
                    while found:
                        token = ptr16(made + (found - 1 << 4))
                        if token[NODE] == node and token[RETURN] == back:
                            break
                        slot = slot + 1 & slot_mask
                        found = slots[slot]
                    rival = 0
                    margin = 255
                    if history == source[HISTORY]:
                        rival = source[RIVAL]
                        margin = ptr8(source)[MARGIN]
                    wins = 0
                    if found:
                        gap = token[COST] - total
                        ours = ptr16(records + (history << 4))[_HASH]
                        differs = ours ^ ptr16(records + (token[HISTORY] << 4))[_HASH]
                        if gap > 0:
                            wins = 1
                            gap = (gap >> 1) + (0 if differs else ptr8(token)[MARGIN])
                            if gap < margin:
                                margin = gap
                                rival = token[HISTORY] if differs else token[RIVAL]
                        else:
                            gap = (0 - gap >> 1) + (0 if differs else margin)
                            if gap < ptr8(token)[MARGIN]:
                                ptr8(token)[MARGIN] = gap
                                token[RIVAL] = history if differs else rival
                    elif count < room:
                        wins = 1
                        token = ptr16(made + (count << 4))
                        count += 1
                        slots[slot] = count
                        token[NODE] = node
                        token[RETURN] = back
                        if kind == _TAIL:
                            work[TAILS + (cell[1] & 1)] = int(token) - base
                        if count > crowded:
                            bound -= (beam << 1) // room + 1
                    if wins:
                        run = ptr8(source)[_RUN] + (heard - _TOLERANCE >> 1)
                        if run < 0 or (age == 0 and kind == _TAIL):
                            run = 0
                        elif run > 255:
                            run = 255
                        worst = run
                        if history == source[HISTORY]:
                            heard += source[DEFICIT]
                            if worst < ptr8(source)[WORST]:
                                worst = ptr8(source)[WORST]
                        token[COST] = total
                        token[HISTORY] = history
                        token[RIVAL] = rival
                        token[DEFICIT] = heard if heard < 0x7FFF else 0x7FFF
                        token[6] = margin | worst << 8
                        token[7] = run | (age + 1 if age < 255 else age) << 8
                        if total < best:
                            best = total
                            if total + beam < bound:
                                bound = total + beam
                age = ptr8(source)[AGE]
                if staying:
                    staying = 0
                elif kind == _BRIEF:
                    cost += _SKIP_COST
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
                number = work[RECORD_COUNT]
                label = cell[1]
                if kind == _WORD:
                    cost += work[WORD_COST]
                if cost < bound and number < work[RECORD_ROOM] and (kind != _RETURN or back != 0):
                    work[RECORD_COUNT] = number + 1
                    token = ptr16(records + (number << 4))
                    ours = ptr16(records + (history << 4))[_HASH]
                    if kind == _END:
                        label |= ENDED
                    if back == 0:  # fillers and pauses do not make a sentence another one
                        ours = ours * 4513 + label + 1
                    if kind == _RETURN:
                        label = PAUSED
                        node = back
                        back = 0
                        page = PAGES + (node >> _PAGE_SHIFT << 1)
                        head = ptr16((work[page] << 24 | work[page + 1]) + ((node & 4095) << 2))[0]
                    token[LABEL] = label
                    token[WHEN] = work[STEP]
                    token[VOICED] = work[VOICE] - costs[0]
                    token[PREVIOUS] = history
                    token[_HASH] = ours
                    ptr32(token)[2] = 0
                    token[6] = 255
                    if history == source[HISTORY]:
                        ptr32(token)[2] = ptr32(source)[2]
                        token[6] = source[6]
                    history = number
                else:
                    head = 0

            if cost < bound:
                arcs = head >> _ARCS_SHIFT
                if arcs != 0 and top < bottom + STACK_BYTES:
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
                page = PAGES + (arc >> _PAGE_SHIFT << 1)
                cell = ptr16((work[page] << 24 | work[page + 1]) + ((arc & 4095) << 2))
                cost = token[2] + cell[1]
                if cost < bound:
                    node = cell[0]
                    history = token[3]
                    back = token[4]
                    break
            if node == 0:
                break

    work[SPARE] = work[TOKENS]
    work[TOKENS] = made - base
    work[TOKEN_COUNT] = count
    work[BEST] = best
    work[STEP] = work[STEP] + 1 & 0xFFFF
    return work[TAILS] | work[TAILS + 1] << 15


@micropython.viper
def cheapest_older(work: ptr32, age: int) -> int:
    """The offset of the cheapest unfinished sentence older than `age`, or 0."""
    found = 0
    best = DROPPED
    first = work[TOKENS]
    for at in range(first, first + (work[TOKEN_COUNT] << 4), 16):
        token = ptr16(int(work) + at)
        if (
            ptr8(token)[AGE] > age
            and token[COST] < best
            and at != work[TAILS]
            and at != work[TAILS + 1]
        ):
            best = token[COST]
            found = at
    return found


@micropython.viper
def drop_older(work: ptr32, age: int, spared: int) -> int:
    """Drop the sentences older than `age`, but for those whose history is record `spared`."""
    best = DROPPED
    first = work[TOKENS]
    for at in range(first, first + (work[TOKEN_COUNT] << 4), 16):
        token = ptr16(int(work) + at)
        if ptr8(token)[AGE] > age and token[HISTORY] != spared:
            token[COST] = DROPPED
        if token[COST] < best:
            best = token[COST]
    work[BEST] = best
    return 0


@micropython.viper
def collect(work: ptr32, keep_rivals: int) -> int:
    """Reclaim the records that no token leads to. A record is younger than those it names."""
    moved = ptr16(int(work) + work[SPARE])  # first a mark, then the record's new number
    records = int(work) + work[RECORDS]
    tokens = int(work) + work[TOKENS]
    count = work[RECORD_COUNT]
    for number in range(count):
        moved[number] = 0
    number = count + work[TOKEN_COUNT]
    while number > 1:  # tokens and records name records in the same two halves
        number -= 1
        if number >= count:
            entry = ptr16(tokens + (number - count << 4))
        elif moved[number]:
            entry = ptr16(records + (number << 4))
        else:
            continue
        if keep_rivals == 0:
            entry[RIVAL] = 0
            ptr8(entry)[MARGIN] = 255
        moved[entry[HISTORY]] = 1
        moved[entry[RIVAL]] = 1
    moved[0] = 0
    kept = 1
    for number in range(1, count + work[TOKEN_COUNT]):
        if number >= count:
            entry = ptr16(tokens + (number - count << 4))
        elif moved[number]:
            entry = ptr16(records + (kept << 4))
            for word in range(4):
                ptr32(entry)[word] = ptr32(records + (number << 4))[word]
            moved[number] = kept
            kept += 1
        else:
            continue
        entry[HISTORY] = moved[entry[HISTORY]]
        entry[RIVAL] = moved[entry[RIVAL]]
    work[RECORD_COUNT] = kept
    return kept


@micropython.viper
def half(halves: ptr16, offset: int, field: int) -> int:
    """A field of the token or record at that offset in `work`."""
    return halves[(offset >> 1) + field]
