"""What the recogniser made of a recording, in plain sentences."""

import json
from dataclasses import dataclass

import numpy as np

from harklet import layout
from harklet.command import Command
from harklet.recognizer import Recognizer
from harklet.table import Table

from .. import audio
from ..errors import HarkletError
from ..files import FilePath
from ..tables.container import pack, to_json, unpack
from . import sound

LONGEST_S = 60
_WEAK_WORD = 0.5  # a word's confidence
_NEAR = 0.4  # the share of its words that fit, if a sentence is worth naming
_WORTH_A_WORD = 0.2  # a rejection's confidence, when something else was understood
_CERTAIN = 1000  # a weight
_DEAR_GARBAGE = 120  # in 1/8 nat a step, so that the beam keeps a word that does not fit
_CLOSE_RIVAL = 0.3  # of the best reading's confidence


@dataclass(frozen=True)
class Explanation:
    sentences: list[str]
    accepted: list[Command]
    refused: list[Command]  # the nearest readings of speech that gave no command


def read_recording(path: FilePath) -> tuple[audio.Samples, int]:
    rate = audio.listening_rate(path)
    samples = np.zeros(0, np.int16)
    for block in audio.stream(path, rate):
        samples = np.concatenate([samples, block])
        if len(samples) > LONGEST_S * rate:
            raise HarkletError(f"{path} is over {LONGEST_S} s long; cut out the part in question")
    return samples, rate


def explain(table: bytes, samples: audio.Samples, rate: int, sensitivity: float) -> Explanation:
    intents = {name: flags for name, flags, _ in Table(table).grammar["intents"]}
    wakes = {name for name, flags in intents.items() if flags & layout.WAKE}
    accepted, refused = _hear(table, samples, rate, sensitivity)
    sentences = [f'Heard "{it.text}" as {it.intent} ({it.confidence:.2f}).' for it in accepted]
    if any(it.intent not in wakes or len(intents) == 1 for it in accepted):
        refused = [near for near in _apart(refused, accepted) if near.confidence > _WORTH_A_WORD]
        return Explanation([*sentences, *map(_why_refused, refused)], accepted, refused)

    sentences.append("No command followed it." if accepted else "No command was heard.")
    if wakes and (unwoken := _apart(_hear(table, samples, rate, sensitivity, True)[0], accepted)):
        when = "just before" if accepted else "before"
        sentences += [
            f'"{it.text}" was understood, but no wake phrase was heard {when} it.' for it in unwoken
        ]
        refused = _apart(refused, accepted + unwoken)
        return Explanation([*sentences, *map(_why_refused, refused)], accepted, refused + unwoken)

    nearest = _apart(refused, accepted) or [
        reading
        for reading in _apart(_hear(_credulous(table), samples, rate, 0.5, True)[0], accepted)
        if np.mean([confidence > _WEAK_WORD for *_, confidence in reading.words]) >= _NEAR
    ]
    reasons = [*sound.faults(samples, rate), *map(_why_refused, nearest)] or [
        "The sound is good, but no whole sentence of the grammar comes near it. "
        "`harklet check --sentences` lists what can be said."
    ]
    return Explanation(sentences + reasons, accepted, nearest)


def _credulous(table: bytes) -> bytes:
    """The same table, but any finished sentence is accepted, however badly it fits."""
    sections = unpack(table)
    for number, (tag, content) in enumerate(sections):
        if tag == layout.MODEL:
            model = json.loads(content)
            weights = model["calibration"]["weights"]
            weights[0] = [_CERTAIN] + [0] * (len(weights[0]) - 1)  # a command's bias, alone
            model["calibration"]["garbage_cost"] = _DEAR_GARBAGE
            sections[number] = tag, to_json(model)
    return pack(sections)


def _hear(
    table: bytes, samples: audio.Samples, rate: int, sensitivity: float, awake: bool = False
) -> tuple[list[Command], list[Command]]:
    """The commands, and the rejections from the best down."""
    rejected: list[Command] = []

    def on_event(name: str, detail: object) -> None:
        if isinstance(detail, Command):
            rejected.append(detail)

    if awake:
        recognizer = Recognizer(table, rate, 1000 * LONGEST_S, on_event, sensitivity)
        recognizer.wake()
    else:
        recognizer = Recognizer(table, rate, on_event=on_event, sensitivity=sensitivity)
    accepted = [*recognizer.feed(samples), *recognizer.flush()]
    return accepted, sorted(rejected, key=lambda near: -near.confidence)


def _apart(readings: list[Command], taken: list[Command]) -> list[Command]:
    """Those readings that overlap neither one that is `taken`, nor one before them."""
    kept: list[Command] = []
    for reading in readings:
        middle = (reading.start + reading.end) / 2
        if reading.words and not any(it.start <= middle <= it.end for it in taken + kept):
            kept.append(reading)
    return sorted(kept, key=lambda reading: reading.start)


def _why_refused(near: Command) -> str:
    opening = f'The nearest sentence is "{near.text}", but'
    # The first that fails, as its bad fit spills into the words after it.
    weak = [word for word in near.words if word[3] < _WEAK_WORD]
    word, start, *_ = weak[0] if weak else min(near.words, key=lambda word: word[3])
    if weak:
        return (
            f'{opening} "{word}", at {start:.1f} s, did not fit. If that is what was said, '
            f'tell the grammar how it sounds: {word} = "...";'
        )
    for rival in near.alternatives:
        if rival.confidence > _CLOSE_RIVAL * near.confidence:
            return f'{opening} it could also be "{rival.text}". Make the two less alike.'
    return (
        f'{opening} it was not sure enough; its weakest word is "{word}", at {start:.1f} s. '
        "A pause before and after helps, and so does a longer phrase or a higher --sensitivity."
    )
