"""Looks up, drops and reclaims the tokens and records that `search` describes."""

from ..kernel_language import Array, i32, kernel, u16, unrolled
from .search import (
    BEGUN,
    DROPPED,
    NO_RUNNER_UP,
    WIDEST_BEAM,
    Record,
    SearchState,
    Token,
    records_of,
    tokens_of,
)


@kernel
def cheapest_older(state: SearchState, age: int) -> int:
    """The offset of the cheapest unfinished sentence older than `age`, or 0."""
    found, best = 0, DROPPED
    for n in range(state.token_count):
        token = tokens_of(state)[n]
        offset = int(token) - int(state)
        if token.age > age and token.cost < best and offset not in (state.tails[0], state.tails[1]):
            found, best = offset, token.cost
    return found


@kernel
def since_first(state: SearchState, history: int) -> int:
    """Steps since that record's sentence began, or the first that it follows with no pause."""
    record = records_of(state)[history]
    while record.history:
        record = records_of(state)[record.history]
    return state.step - record.when & 0xFFFF


@kernel
def shorter_lead(state: SearchState, tail: int, margin: int) -> int:
    """By how much a path that has paused after some words, but fewer, beats the sentence in `tail`.

    It is given that `margin`, and the result is at least 0.
    """
    own, lead = Token(state, tail), 0
    words = count_words(state, own.history) - 1  # its END is none
    for n in range(state.token_count):
        token = tokens_of(state)[n]
        if token.caller and token.age > own.age and token.cost + lead < own.cost + margin:
            count = count_words(state, token.history)
            if count > 0 and count < words:
                lead = own.cost + margin - token.cost
    return lead


@kernel
def count_words(state: SearchState, history: int) -> int:
    count, record = 0, records_of(state)[history]
    while record.label != BEGUN:
        before = records_of(state)[record.history]
        count += int(record.hash != before.hash)
        record = before
    return count


@kernel
def drop_older(state: SearchState, age: int, spared: int) -> None:
    """Drop the sentences older than `age`, but for those whose history is record `spared`."""
    best = DROPPED
    for n in range(state.token_count):
        token = tokens_of(state)[n]
        if token.age > age and token.history != spared:
            token.cost = DROPPED
        best = min(best, token.cost)
    state.best = best


@kernel
def reclaim(state: SearchState, most: int, narrowest_beam: int) -> int:
    """Free records until `most` are left: the unused, the runners-up, then the dearest paths'.

    Returns 1 if more are left even in the narrowest beam.
    """
    if collect(state, 1) <= most:
        return 0
    beam = WIDEST_BEAM >> 1
    while collect(state, 0) > most:
        if beam < narrowest_beam:
            return 1
        for n in range(state.token_count):
            token = tokens_of(state)[n]
            if token.cost > state.best + beam:
                token.cost, token.history = DROPPED, 0
        beam >>= 1
    return 0


@kernel
def collect(state: SearchState, keep_runners_up: int) -> int:
    """Mark and compact the records that tokens lead to. Returns how many are left.

    A record is younger than those that it names. A token names them in the same two fields.
    """
    moved = Array[u16](state, state.ranked)  # first a mark, then the record's new number
    records, count = records_of(state), state.record_count
    tokens = tokens_of(state)
    for n in range(count):
        moved[n] = 0
    for n in range(count + state.token_count - 1, 0, -1):
        if n >= count or moved[n]:
            entry = Record(tokens + (n - count)) if n >= count else records[n]
            if not keep_runners_up:
                entry.runner_up, entry.margin = 0, NO_RUNNER_UP
            moved[entry.history] = moved[entry.runner_up] = 1

    moved[0], kept = 0, 1
    for n in range(1, count + state.token_count):
        if n >= count:
            entry = Record(tokens + (n - count))
        elif moved[n]:
            entry = records[kept]
            for word in unrolled(Record.SIZE // 4):
                Array[i32](entry)[word] = Array[i32](records + n)[word]
            moved[n] = kept
            kept += 1
        else:
            continue
        entry.history, entry.runner_up = moved[entry.history], moved[entry.runner_up]
    state.record_count = kept
    return kept


@kernel
def half(state: SearchState, offset: int, field: int) -> int:
    """A 16-bit field of the token or record at that offset."""
    return Array[u16](state, offset)[field]
