"""Runs the firmware on trials, in noise and on the telephone, and fits its confidence to them."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal
from tqdm import tqdm

from harklet import evidence
from harklet.command import Command
from harklet_host import api, audio, lexicon
from harklet_host.acoustics.model import Model
from harklet_host.calibration.logistic import fit_weights
from harklet_host.calibration.trials import Said, Trial, command_trials, keyword_trials, phones_in
from harklet_host.evaluation.noise import Noise

# Lenient weights, which let the trials' near misses be seen at all.
_ROUGH = [560, -500, -110, -100, 300, 150, 0, 50, -100, -100, 0]
_ROUGH_KEYWORD = [200, -700, -110, -100, 500, 300, 0, 50, 0, 0, 0]
_SEARCH = {"word_cost": 8, "garbage_cost": 20}
# Log odds in 1/16 nat, for a command, a keyword, the wake phrase, <CAREFUL> and <ALWAYS>.
# The wake phrase's gave one false alarm in 20 h, over twenty phrases in four hours of talk.
_NEEDS = [0, 0, 28, 36, 16]
_WAKE_PHONES = 6
# A wake phrase needs about 3 nats more if speech comes just before it, and 2 if just after.
_WAKE_LEAD_WEIGHT, _WAKE_TRAIL_WEIGHT = -70, -85
# In muffled talk every sound is cheap, and any sentence can be drawn out over it. The trials hold
# too little of that, so this was set on other talk.
_MURK_WEIGHT = -800
_COMMAND_HAZARD = 0.25  # near half of the trials are near misses; of what users say, a sixth
_KEYWORD_HAZARD = 0.3  # a trial has more keywords listening than a real grammar
_TELEPHONE = signal.butter(6, (300, 3400), "bandpass", fs=audio.RATE, output="sos")

_read = cache(audio.read)


@dataclass(frozen=True)
class Outcome:
    command: Command
    right: bool


def _scene(speech: audio.Samples, sounds: list[Path], rng: random.Random) -> audio.Samples:
    noise = _read(rng.choice(sounds))
    if rng.random() < 0.5 and noise.any():
        speech = Noise(noise, rng.uniform(6, 26), rng.getrandbits(32)).add_to(speech)
    if rng.random() < 0.15:
        speech = audio.to_samples(signal.sosfilt(_TELEPHONE, speech.astype(np.float64)))
    return speech


def outcomes(
    model: Model, trials: Iterable[Trial], sounds: list[Path], rng: random.Random
) -> Iterator[Outcome]:
    """Every sentence that the firmware accepts, or thinks worth rejecting."""
    for trial in tqdm(list(trials), "calibrating", unit="grammar", mininterval=5):
        table = trial.table(model)
        for said in trial.recordings:
            heard: list[Command] = []
            samples = _scene(audio.read(said.audio), sounds, rng)
            heard += list(api.recognize_stream(table, [samples], on_rejected=heard.append))
            truth = " ".join(said.words)
            for command in heard:
                right = (
                    f" {command.text} " in f" {truth} " if trial.anywhere else command.text == truth
                )
                # "nation" in "international" was said, but is not wanted: it teaches nothing.
                if right or not trial.anywhere or command.text not in truth:
                    yield Outcome(command, right)


def _fit(results: list[Outcome], hazard: float, rough: list[int], ignored: list[int]) -> list[int]:
    right = [result.right for result in results]
    if all(right) or not any(right):
        return rough
    measures = [result.command.evidence for result in results]
    return fit_weights(measures, right, [1.0 if one else hazard for one in right], ignored)


def with_weights(model: Model, command: list[int], keyword: list[int], wake: list[int]) -> Model:
    calibration = {**_SEARCH, "weights": [command, keyword, wake], "needs": _NEEDS}
    return replace(model, info={**model.info, "calibration": calibration})


def calibrate(model: Model, speech: list[tuple[Path, str]], sounds: list[Path]) -> Model:
    """`speech` pairs recordings with their texts; the model must never have heard the speakers."""
    rng = random.Random(0)
    said = [Said(path, tuple(lexicon.spoken(text))) for path, text in speech]
    rough = with_weights(model, _ROUGH, _ROUGH_KEYWORD, _ROUGH_KEYWORD)
    commands = list(
        outcomes(rough, command_trials(said, min(len(said) * 2, 2400), rng), sounds, rng)
    )
    keywords = list(outcomes(rough, keyword_trials(said, min(len(said), 1500), rng), sounds, rng))

    ignored = [evidence.LEAD, evidence.TRAIL, evidence.MURK]
    keyword = _fit(keywords, _KEYWORD_HAZARD, _ROUGH_KEYWORD, ignored)
    long = [one for one in keywords if phones_in(one.command.text.split()) >= _WAKE_PHONES]
    # Length is no credit to a wake phrase: most false ones are drawn out over unclear speech.
    wake = list(_fit(long, _KEYWORD_HAZARD, _ROUGH_KEYWORD, [*ignored, evidence.LONG_STEPS]))
    wake[evidence.LEAD], wake[evidence.TRAIL] = _WAKE_LEAD_WEIGHT, _WAKE_TRAIL_WEIGHT
    command = list(_fit(commands, _COMMAND_HAZARD, _ROUGH, [evidence.MURK]))
    command[evidence.MURK] = _MURK_WEIGHT
    return with_weights(model, command, keyword, wake)
