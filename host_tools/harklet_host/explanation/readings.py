"""Ways to hear a recording again, to find what a recogniser came near to."""

import json
from itertools import combinations

import numpy as np

from harklet.command import Command
from harklet.recognizer import Recognizer
from harklet.table import table_format
from harklet_host.api import rejections_to
from harklet_host.audio import Samples
from harklet_host.model.container import pack, to_json, unpack

_CERTAIN = 1000  # a weight
_HIGH_GARBAGE_COST = 120  # in 1/8 nat a step, so that the beam keeps a word that does not fit
_CUT_S = 0.15
_MAX_CUTS = 24  # every pair of them is tried
_PAUSE_S = 0.3
_MIN_CONFIDENCE = 0.9  # of a part, since many are tried


def hear(
    table: bytes, samples: Samples, rate: int, sensitivity: float = 0.5, *, awake: bool = False
) -> tuple[list[Command], list[Command]]:
    """The commands, and the rejections from the best down."""
    rejected: list[Command] = []
    on_event = rejections_to(rejected.append)
    if awake:
        recognizer = Recognizer(table, rate, _all_of(samples, rate), on_event, sensitivity)
        recognizer.wake()
    else:
        recognizer = Recognizer(table, rate, on_event=on_event, sensitivity=sensitivity)
    accepted = [*recognizer.feed(samples), *recognizer.flush()]
    return accepted, sorted(rejected, key=lambda near: -near.confidence)


def however_bad(table: bytes, samples: Samples, rate: int) -> list[Command]:
    """Any finished sentence, however badly it fits."""
    sections = unpack(table)
    for number, (tag, content) in enumerate(sections):
        if tag == table_format.MODEL:
            model = json.loads(content)
            weights = model["calibration"]["weights"]
            weights[0] = [[_CERTAIN] + [0] * (len(weights[0][0]) - 1)]  # a command's bias, alone
            model["calibration"]["garbage_cost"] = _HIGH_GARBAGE_COST
            sections[number] = tag, to_json(model)
    return hear(pack(sections), samples, rate, awake=True)[0]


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
