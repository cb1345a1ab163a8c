"""Forced alignment: which half of which phone is spoken in each step of known speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from harklet.table.graph_format import NAT, SKIP_COST
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.model.units import Units

SKIP_NATS = SKIP_COST / NAT
_NEVER = -1e30


@dataclass(frozen=True)
class Transcript:
    """Every way to say some words: phones, and the joins that may lead from one to the next.

    Phone 0 only starts the first joins. Silence may come before, between and after the words.
    """

    phones: NDArray[np.int32]
    joins: NDArray[np.int32]  # (count, 2) indices of `phones`


@dataclass(frozen=True)
class Alignment:
    """A state for each step. It is a flat index of (half, phone, context): see `senone_map`."""

    states: NDArray[np.uint16]
    score: float


def monophones() -> Units:
    """Units that ignore context."""
    first = np.maximum(2 * np.arange(len(PHONES)) - 1, 0)
    second = 2 * np.arange(len(PHONES))
    halves = [np.repeat(h[:, None], len(PHONES), 1).astype(np.uint16) for h in (first, second)]
    return Units(PHONES, halves[0], halves[1])


def senone_map(units: Units) -> NDArray[np.uint16]:
    """The senone of each state. State 0 is silence."""
    return np.stack([units.first, units.second]).ravel()


def phone_starts(states: NDArray[np.uint16]) -> NDArray[np.intp]:
    """The steps at which a phone or a pause begins, in states of the English phones."""
    changes = np.diff(states.astype(np.int64), prepend=-1) != 0
    return np.union1d([0], np.flatnonzero(changes & (states < len(PHONES) ** 2)))


def phone_places(states: NDArray[np.uint16]) -> NDArray[np.intp]:
    """For each of those steps, how many phones and pauses came before its own."""
    return np.searchsorted(phone_starts(states), np.arange(len(states)), "right") - 1


def transcript(words: Sequence[Sequence[Sequence[str]]], phones: Sequence[str]) -> Transcript:
    """`words` holds each word's pronunciations, and `phones` is the model's list."""
    index = {phone: number for number, phone in enumerate(phones)}
    spoken, joins, ends = [0, 0], [(0, 1)], [0, 1]
    for pronunciations in words:
        last = []
        for pronunciation in pronunciations:
            first = len(spoken)
            spoken += [index[phone] for phone in pronunciation]
            joins += [(end, first) for end in ends]
            joins += [(at, at + 1) for at in range(first, len(spoken) - 1)]
            last.append(len(spoken) - 1)
        joins += [(end, len(spoken)) for end in last]
        ends = [*last, len(spoken)]
        spoken.append(0)
    return Transcript(np.array(spoken, np.int32), np.array(joins, np.int32))


def any_phones(count: int) -> Transcript:
    """A loop of that many phones, of which the first is silence."""
    inner, end = range(1, count + 1), count + 1
    joins = [(one, other) for one in (0, *inner) for other in inner if one != other]
    joins += [(one, end) for one in inner[1:]]
    return Transcript(np.array([0, *range(count), 0], np.int32), np.array(joins, np.int32))


def align(scores: NDArray[np.float32], said: Transcript, units: Units) -> Alignment | None:
    """The best path through `scores` (steps, senones), in nats; None if they are too few."""
    count = len(units.phones)
    before, after = said.phones[said.joins.T]
    leaving = np.where(before == 0, 0, (count + before) * count + after)
    entering = np.where(after == 0, 0, after * count + before)
    states = np.stack([leaving, entering], axis=1).ravel()
    senones = senone_map(units)[states].astype(np.int32)
    path, score = _viterbi(np.asarray(scores, np.float32), said.phones, said.joins, senones)
    return Alignment(states[path].astype(np.uint16), score) if score > _NEVER / 2 else None


@numba.njit(cache=True, nogil=True)
def _viterbi(
    scores: NDArray[np.float32],
    phones: NDArray[np.int32],
    joins: NDArray[np.int32],
    senones: NDArray[np.int32],
) -> tuple[NDArray[np.int32], float]:
    """A join has two states: the second half of the phone it leaves, the first of the next."""
    total = np.full(len(senones), _NEVER)
    came_from = np.zeros((len(scores), len(senones)), np.int32)
    middle = np.full(len(phones), _NEVER)  # the best path that is halfway through each phone
    middle_state = np.zeros(len(phones), np.int32)
    middle[0] = 0.0
    for step in range(len(scores)):
        for join in range(len(joins)):
            source, leave, enter = joins[join, 0], 2 * join, 2 * join + 1
            best = middle[source] - (SKIP_NATS if phones[source] else 0.0)
            origin = middle_state[source]
            for state in (leave, enter):
                if total[state] >= best:
                    best, origin = total[state], state
            total[enter] = best + scores[step, senones[enter]]
            came_from[step, enter] = origin
            if phones[source]:
                stays = total[leave] >= middle[source]
                came_from[step, leave] = leave if stays else middle_state[source]
                total[leave] = max(total[leave], middle[source]) + scores[step, senones[leave]]
        middle[:] = _NEVER
        for join in range(len(joins)):
            if total[2 * join + 1] > middle[joins[join, 1]]:
                middle[joins[join, 1]] = total[2 * join + 1]
                middle_state[joins[join, 1]] = 2 * join + 1
    state, score = 0, _NEVER
    for join in range(len(joins)):
        if joins[join, 1] == len(phones) - 1:
            for last in (2 * join, 2 * join + 1):
                if total[last] > score:
                    state, score = last, total[last]
            source = joins[join, 0]
            if phones[source] and middle[source] - SKIP_NATS > score:
                state, score = middle_state[source], middle[source] - SKIP_NATS
    path = np.zeros(len(scores), np.int32)
    for step in range(len(scores) - 1, -1, -1):
        path[step] = state
        state = came_from[step, state]
    return path, score
