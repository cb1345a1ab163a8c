"""What the recogniser made of a recording, in plain sentences."""

from dataclasses import dataclass

import numpy as np

from harklet.command import Command
from harklet.layout import WAKE
from harklet.recognizer import Recognizer
from harklet.table import Table

from .. import audio
from ..errors import HarkletError
from ..files import FilePath
from . import sound

LONGEST_S = 60
_WEAK_WORD = 0.5  # a word's confidence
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
    accepted, refused = _hear(table, samples, rate, sensitivity)
    refused = [near for near in refused if not any(_overlap(near, said) for said in accepted)]
    sentences = [
        f'Heard "{said.text}" as {said.intent} ({said.confidence:.2f}).' for said in accepted
    ]
    wakes = {name for name, flags, _ in Table(table).grammar["intents"] if flags & WAKE}
    if wakes and not accepted:
        unwoken = _hear(table, samples, rate, sensitivity, awake=True)[0]
        sentences += [
            f'"{said.text}" was understood, but no wake phrase was heard before it.'
            for said in unwoken
        ]
    else:
        unwoken = []
    if not (accepted or refused or unwoken):
        eager, nearly = _hear(table, samples, rate, 1, awake=True)
        refused = eager or nearly
    sentences += map(_why_refused, refused)
    understood = any(said.intent not in wakes for said in accepted + unwoken)
    if accepted and not understood and not refused and len(Table(table).grammar["intents"]) > 1:
        sentences.append("No sentence of the grammar followed it.")
    faults = [] if understood and not refused else sound.faults(samples, rate)
    if not sentences and not faults:
        faults = [
            "The sound is good, but no whole sentence of the grammar comes near it. "
            "`harklet check --sentences` lists what can be said."
        ]
    if not accepted:
        sentences.insert(0, "No command was heard.")
    return Explanation(sentences + faults, accepted, refused + unwoken)


def _hear(
    table: bytes, samples: audio.Samples, rate: int, sensitivity: float, awake: bool = False
) -> tuple[list[Command], list[Command]]:
    """The commands, and the best of each group of overlapping rejections."""
    rejected: list[Command] = []

    def on_event(name: str, detail: object) -> None:
        if isinstance(detail, Command):
            rejected.append(detail)

    window = {"window_ms": 1000 * LONGEST_S} if awake else {}
    recognizer = Recognizer(table, rate, on_event=on_event, sensitivity=sensitivity, **window)
    if awake:
        recognizer.wake()
    accepted = [*recognizer.feed(samples), *recognizer.flush()]
    best: list[Command] = []
    for near in sorted(rejected, key=lambda near: -near.confidence):
        if not any(_overlap(near, other) for other in best):
            best.append(near)
    return accepted, sorted(best, key=lambda near: near.start)


def _overlap(one: Command, other: Command) -> bool:
    return one.start < other.end and other.start < one.end


def _why_refused(near: Command) -> str:
    opening = f'The nearest reading, "{near.text}", was too unsure ({near.confidence:.2f}):'
    word, start, _, confidence = min(near.words, key=lambda word: word[3])
    if confidence < _WEAK_WORD:
        return (
            f'{opening} "{word}", at {start:.1f} s, did not fit. If that is what was said, '
            f'tell the grammar how it sounds: {word} = "...";'
        )
    for rival in near.alternatives:
        if rival.confidence > _CLOSE_RIVAL * near.confidence:
            return f'{opening} it could also be "{rival.text}". Make the two less alike.'
    return (
        f'{opening} its weakest word is "{word}", at {start:.1f} s. A pause before and after '
        "helps, and so does a longer phrase or a higher --sensitivity."
    )
