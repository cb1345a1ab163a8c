"""Ways to hear a recording again, to find what a recogniser came near to."""

from itertools import combinations
from typing import Any

import numpy as np

from harklet.command import Command
from harklet.decision.decider import Decider
from harklet.kernels.search import SearchState
from harklet.recognizer import Recognizer
from harklet.search.viterbi import Search
from harklet.stages import Stages
from harklet.table import Table
from harklet_host.api import rejections_to
from harklet_host.audio import Samples

_HIGH_GARBAGE_COST = 120  # in 1/8 nat a step, so that the beam keeps a word that does not fit
_CERTAIN = 100  # log odds
_OWN_FIT = 19200, -400, 0  # a word has even odds at 1.5 nats for each phone
_CUT_S = 0.15
_MAX_CUTS = 24  # every pair of them is tried
_PAUSE_S = 0.3
_MIN_CONFIDENCE = 0.9  # of a part, since many are tried


class _WordByWord(Stages):
    """A word's confidence tells how it fits, whatever the rest of its sentence."""

    def decider(self, *parts: Any) -> Decider:
        table: Table = parts[0]
        table.model["calibration"]["words"] = _OWN_FIT
        return Decider(*parts)


class _Credulous(_WordByWord):
    """Keeps every path that it can, and doubts no sentence."""

    def search(self, table: Table, costs_at: int, scratch_bytes: int) -> Search:
        search = Search(table, costs_at, scratch_bytes)
        search.put(SearchState.garbage_cost, 0, _HIGH_GARBAGE_COST)
        return search

    def decider(self, *parts: Any) -> Decider:
        decider = super().decider(*parts)
        decider.verifier.among_readings = lambda closeness: _CERTAIN  # type: ignore[method-assign]
        return decider


def hear(
    table: bytes, samples: Samples, rate: int, *, awake: bool = False, **settings: Any
) -> tuple[list[Command], list[Command]]:
    """The commands, and the rejections from the best down. `settings` are a recogniser's."""
    rejected: list[Command] = []
    settings.setdefault("stages", _WordByWord())
    if awake:
        settings["window_ms"] = _all_of(samples, rate)
    recognizer = Recognizer(table, rate, on_event=rejections_to(rejected.append), **settings)
    if awake:
        recognizer.wake()
    accepted = [*recognizer.feed(samples), *recognizer.flush()]
    return accepted, sorted(rejected, key=lambda near: -near.confidence)


def however_bad(table: bytes, samples: Samples, rate: int) -> list[Command]:
    """Any finished sentence, however badly it fits."""
    accepted, rejected = hear(table, samples, rate, awake=True, stages=_Credulous())
    return accepted + [near for near in rejected if near.intent]


def in_a_part(table: bytes, samples: Samples, rate: int, speech_s: list[float]) -> list[Command]:
    """What the longest part that is a command says, once the speech around it is cut away."""
    if not speech_s or speech_s[-1] - speech_s[0] > 2 * _CUT_S * _MAX_CUTS:
        return []
    first, last = speech_s[0] - _CUT_S, speech_s[-1] + _CUT_S
    cuts = np.linspace(first, last, min(round((last - first) / _CUT_S) + 1, _MAX_CUTS)).clip(0)
    for start, end in sorted(combinations(cuts.tolist(), 2), key=lambda cut: cut[0] - cut[1]):
        part = np.pad(samples[round(start * rate) : round(end * rate)], (round(_PAUSE_S * rate), 0))
        for said in hear(table, part, rate, awake=True)[0]:
            if said.confidence >= _MIN_CONFIDENCE:
                return [_moved(said, start - _PAUSE_S)]
    return []


def _all_of(samples: Samples, rate: int) -> int:
    """A wake window that outlasts them, in milliseconds."""
    return 1000 * (len(samples) // rate + 1)


def _moved(said: Command, by_s: float) -> Command:
    said.start += by_s
    said.end += by_s
    said.words = [(text, start + by_s, end + by_s, fit) for text, start, end, fit in said.words]
    return said
