"""What the recogniser made of a recording, in plain sentences."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from harklet.command import Command
from harklet.table import Table, table_format
from harklet_host import audio
from harklet_host.errors import HarkletError
from harklet_host.explanation import readings, sound
from harklet_host.files import FilePath

LONGEST_S = 60
_WEAK_WORD = 0.5  # a word's confidence
_NEAR = 0.4  # the share of its words that fit, if a sentence is worth naming
_WORTH_A_WORD = 0.2  # a rejection's confidence, when something else was understood
_BESIDE_S = (0.06, 0.3)  # from a sentence's edge, where speech runs into it
_CLOSE_ALTERNATIVE = 0.3  # of the best reading's confidence
_REASONS = {
    "unfinished": "it stopped before the grammar's sentence could end, or paused for over 2 s.",
    "other_words": "it went on with words that the grammar lacks.",
    "unwanted": "it came outside the wake window, or in the same turn as another keyword.",
}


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


def explain(
    table: bytes, samples: audio.Samples, rate: int, sensitivity: float, pause_ms: int | None = None
) -> Explanation:
    hear = partial(readings.hear, table, samples, rate, sensitivity=sensitivity, pause_ms=pause_ms)
    intents = {name: flags for name, flags, _ in Table(table).grammar["intents"]}
    wakes = {name for name, flags in intents.items() if flags & table_format.WAKE}
    accepted, refused = hear()
    sentences = [f'Heard "{it.text}" as {it.intent} ({it.confidence:.2f}).' for it in accepted]
    faults = sound.faults(samples, rate)
    speech_s = [  # that no command accounts for
        at
        for at in ([] if faults else sound.speech_times(samples, rate))
        if not any(it.start <= at <= it.end for it in accepted)
    ]

    def why(near: Command) -> str:
        return _why_refused(near, speech_s)

    if any(it.intent not in wakes or len(intents) == 1 for it in accepted):
        refused = [
            near
            for near in _apart(refused, accepted)
            if near.confidence > _WORTH_A_WORD
            or _share_that_fits(near) == 1
            or near.reason != "unsure"
        ]
        return Explanation([*sentences, *map(why, refused)], accepted, refused)

    sentences.append("No command followed it." if accepted else "No command was heard.")
    awake = hear(awake=True)[0] if wakes else []
    if unwoken := _apart(awake, accepted):
        when = "just before" if accepted else "before"
        sentences += [
            f'"{it.text}" was understood, but no wake phrase was heard {when} it.' for it in unwoken
        ]
        refused = _apart(refused, accepted + unwoken)
        return Explanation([*sentences, *map(why, refused)], accepted, refused + unwoken)

    woken_s = max((it.end for it in accepted), default=0)
    since_s = [at for at in speech_s if at > woken_s]
    nearest = (
        _apart(refused, accepted)
        or _apart(readings.in_a_part(table, samples, rate, since_s), accepted)
        or [
            reading
            for reading in _apart(readings.however_bad(table, samples, rate), accepted)
            if _share_that_fits(reading) >= _NEAR
        ]
    )
    reasons = [*faults, *map(why, nearest)] or [
        "The sound is good, but no whole sentence of the grammar comes near it. "
        "`harklet check GRAMMAR --sentences` lists what can be said."
    ]
    return Explanation(sentences + reasons, accepted, nearest)


def _share_that_fits(reading: Command) -> float:
    return float(np.mean([confidence >= _WEAK_WORD for *_, confidence in reading.words]))


def _apart(readings: list[Command], taken: list[Command]) -> list[Command]:
    """Those readings that overlap neither one that is `taken`, nor one before them."""
    kept: list[Command] = []
    for reading in readings:
        middle = (reading.start + reading.end) / 2
        if reading.words and not any(it.start <= middle <= it.end for it in taken + kept):
            kept.append(reading)
    return sorted(kept, key=lambda reading: reading.start)


def _why_refused(near: Command, speech_s: list[float]) -> str:
    sounded = f'It sounded like "{near.text}"'
    if near.reason == "left_out":
        return f"{sounded}, which lacks a word that the grammar needs."
    if near.refused:
        return f'{sounded}, and the grammar has no "{near.refused}" there.'
    if near.reason in _REASONS:
        return f"{sounded}, but {_REASONS[near.reason]}"
    opening = f'The nearest sentence is "{near.text}", but'
    # The first that fails, as its bad fit spills into the words after it.
    weak = [word for word in near.words if word[3] < _WEAK_WORD]
    word, start, *_ = weak[0] if weak else min(near.words, key=lambda word: word[3])
    if weak:
        return (
            f'{opening} "{word}", at {start:.1f} s, did not fit. If that is what was said, '
            f'tell the grammar how it sounds: {word} = "...";'
        )
    least, most = _BESIDE_S
    sides = [
        side
        for side, edge, sign in (("before", near.start, -1), ("after", near.end, 1))
        if any(least < sign * (at - edge) < most for at in speech_s)
    ]
    if sides:
        return (
            f"{opening} other sound comes just {' and '.join(sides)} it. "
            "Say it alone, or add any other words to the grammar, as in [i want to]."
        )
    for other in near.alternatives:
        if other.confidence > _CLOSE_ALTERNATIVE * near.confidence:
            return f'{opening} it could also be "{other.text}". Make the two less alike.'
    return (
        f'{opening} it was not sure enough; its weakest word is "{word}", at {start:.1f} s. '
        "A pause before and after helps, and so does a longer phrase or a higher --sensitivity."
    )
