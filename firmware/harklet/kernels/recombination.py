"""Gathers the tokens of the next step.

Of the paths that meet in a state the cheapest survives, and remembers the best loser that had
other words.
"""

from ..kernel_language import Array, Struct, clamp, i16, i32, kernel, u8, u16
from ..table.graph_format import Ties
from .search import PHONE_BITS, Record, SearchState, Token, records_of

_TOKEN_EFFORT = 2


class Path(Struct):
    """A token on its way, at a node whose arcs it tries in turn."""

    node: u16
    caller: u16
    rule: u16
    cost: i16
    history: u16
    context: u16  # the phone that it comes from
    variant: i16  # of that phone's second state, if it is leaving that; see `advance`
    free: u16  # the target of a free arc that comes first, or 0
    arc: u16  # the next one's cell
    end: u16  # the cell after the last
    seen: i32  # a bit for each variant of the second state that it has entered here


class Beam(Struct):
    """The tokens of the next step, so far."""

    bound: i32  # a path must cost less
    effort: i32  # that is left
    # Of the state that a path is to spend this step in:
    node: i32
    sound: i32
    tallied: i32  # the part of its cost that tells how well the sentence fits
    begins: i32  # whether a phone does
    # Copies, which are quicker to reach:
    rapid_match: i32
    bits: i32  # of a variant
    mask: i32
    ties: Array[Ties]
    costs: Array[u8]

    token: Array[Token]  # of the last step, from which the path comes
    tokens: Array[Token]
    slots: Array[u16]
    count: i32
    best: i32
    squeeze: i32  # of the bound, by each token in a crowd: the last eighth halves the beam
    garbage_cost: i32


@kernel
def keep(state: SearchState, beam: Beam, path: Path, cost: int) -> int:
    """Returns the offset of the path's new token, or 0 if it lost or there is no room."""
    beam.effort -= _TOKEN_EFFORT
    token = beam.token[0]
    account = account_of(state, token, path)
    slot, holder = _find(state, beam, path)
    if slot[0]:
        if not _recombine(state, holder, path.history, cost, account):
            return 0
    elif beam.count < state.token_room:
        holder = _add_token(state, beam, path, slot)
        holder.runner_up, holder.margin = account.runner_up, account.margin
    else:
        return 0

    holder.cost, holder.history, holder.age = cost, path.history, min(token.age + 1, 255)
    tally = account.tally + (beam.tallied << PHONE_BITS)
    if beam.begins:
        tally += 1
        holder.phone_cost = change = beam.tallied >> 1
    else:
        change = (beam.tallied >> 1) - token.phone_cost + 1 >> 1
        holder.phone_cost = token.phone_cost + change
    phone_sum = account.phone_sum + change
    if tally >> 16 or phone_sum >> 8:  # they saturate
        tally, phone_sum = tally | 0xFFC0 if tally >> 16 else tally, clamp(phone_sum, 0, 255)
    holder.tally, holder.phone_sum = tally, phone_sum
    if cost < beam.best:
        beam.best = cost
        beam.bound = min(beam.bound, cost + state.beam)
    return int(holder) - int(state)


def account_of(state: SearchState, token: Token, path: Path) -> Record:
    """What holds the runner-up, margin, tally and phone sum of the path's word so far."""
    return Record(token) if path.history == token.history else state.blank


def _find(state: SearchState, beam: Beam, path: Path) -> tuple[Array[u16], Token]:
    """The state's slot, by linear probing. If that is not empty, also the token that holds it."""
    index = (beam.node + path.caller + path.rule + beam.sound) * 5
    while True:
        slot = beam.slots + (index & state.slot_mask)
        holder = beam.tokens[slot[0] - 1]
        if slot[0] == 0 or (
            holder.node == beam.node
            and holder.sound == beam.sound
            and holder.caller == path.caller
            and holder.rule == path.rule
        ):
            return slot, holder
        index += 1


def _add_token(state: SearchState, beam: Beam, path: Path, slot: Array[u16]) -> Token:
    added = beam.tokens[beam.count]
    slot[0] = beam.count = beam.count + 1
    added.node, added.sound = beam.node, beam.sound
    added.caller, added.rule = path.caller, path.rule
    if beam.count > state.token_room * 7 >> 3:
        beam.bound -= beam.squeeze
    return added


def _recombine(state: SearchState, holder: Token, history: int, cost: int, account: Record) -> bool:
    """Whether a path beats the state's holder. Leaves there the winner's runner-up and margin.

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
