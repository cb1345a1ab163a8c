"""Looks up, drops and reclaims the tokens and records that `search` describes."""

from ..portable import const, micropython, ptr8, ptr16, ptr32

# As in `search`: a kernel sees no constants but its own module's.
_TOKENS = const(0)
_SPARE = const(1)
_RECORDS = const(2)
_TOKEN_COUNT = const(14)
_RECORD_COUNT = const(15)
_BEST = const(18)
_TAILS = const(22)
_COST = const(2)
_HISTORY = const(3)
_RIVAL = const(4)
_MARGIN = const(12)
_AGE = const(15)
_DROPPED = const(0xFFFF)


@micropython.viper
def cheapest_older(work: ptr32, age: int) -> int:
    """The offset of the cheapest unfinished sentence older than `age`, or 0."""
    found = 0
    best = _DROPPED
    first = work[_TOKENS]
    for at in range(first, first + (work[_TOKEN_COUNT] << 4), 16):
        token = ptr16(int(work) + at)
        if (
            ptr8(token)[_AGE] > age
            and token[_COST] < best
            and at != work[_TAILS]
            and at != work[_TAILS + 1]
        ):
            best = token[_COST]
            found = at
    return found


@micropython.viper
def drop_older(work: ptr32, age: int, spared: int) -> int:
    """Drop the sentences older than `age`, but for those whose history is record `spared`."""
    best = _DROPPED
    first = work[_TOKENS]
    for at in range(first, first + (work[_TOKEN_COUNT] << 4), 16):
        token = ptr16(int(work) + at)
        if ptr8(token)[_AGE] > age and token[_HISTORY] != spared:
            token[_COST] = _DROPPED
        if token[_COST] < best:
            best = token[_COST]
    work[_BEST] = best
    return 0


@micropython.viper
def collect(work: ptr32, keep_rivals: int) -> int:
    """Reclaim the records that no token leads to. A record is younger than those it names."""
    moved = ptr16(int(work) + work[_SPARE])  # first a mark, then the record's new number
    records = int(work) + work[_RECORDS]
    tokens = int(work) + work[_TOKENS]
    count = work[_RECORD_COUNT]
    for number in range(count):
        moved[number] = 0
    number = count + work[_TOKEN_COUNT]
    while number > 1:  # tokens and records name records in the same two halves
        number -= 1
        if number >= count:
            entry = ptr16(tokens + (number - count << 4))
        elif moved[number]:
            entry = ptr16(records + (number << 4))
        else:
            continue
        if keep_rivals == 0:
            entry[_RIVAL] = 0
            ptr8(entry)[_MARGIN] = 255
        moved[entry[_HISTORY]] = 1
        moved[entry[_RIVAL]] = 1
    moved[0] = 0
    kept = 1
    for number in range(1, count + work[_TOKEN_COUNT]):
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
        entry[_HISTORY] = moved[entry[_HISTORY]]
        entry[_RIVAL] = moved[entry[_RIVAL]]
    work[_RECORD_COUNT] = kept
    return kept


@micropython.viper
def half(halves: ptr16, offset: int, field: int) -> int:
    """A field of the token or record at that offset in `work`."""
    return halves[(offset >> 1) + field]
