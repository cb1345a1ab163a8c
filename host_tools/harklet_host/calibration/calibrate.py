"""Runs the firmware on trials, and fits its confidence to what was true in them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tqdm import tqdm

from harklet import evidence as measure
from harklet.command import Command
from harklet_host.acoustics.model import Model
from harklet_host.calibration.logistic import fit_weights, row
from harklet_host.calibration.scenes import Recordings, Scenes, set_scenes
from harklet_host.calibration.trials import Said, Trial, Trials
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.evaluation.replay import Replay

Measures = Sequence[int]

# Lenient weights, which let the trials' false sentences be seen at all.
_ROUGH_COSTS = {measure.STEP_COST: -200, measure.PHONE_COST: -200, measure.DOUBT: -100}
_ROUGH = row({measure.ONE: 640, measure.PHONES: 300, measure.TRAIL: -200} | _ROUGH_COSTS)
_ROUGH_KEYWORD = row({measure.ONE: 80, measure.PHONES: 1500} | _ROUGH_COSTS)
_SEARCH = {"word_cost": 8, "garbage_cost": 20}
# The trials' keywords have no pauses around them, and most have too few words to have a worst.
_CHOICES = measure.WORST_CHOICE, measure.UNHEARD  # only command trials have them as users do
_NOT_FOR_WAKING = *_CHOICES, measure.LEAD, measure.TRAIL, measure.FEW_PHONES, measure.FEW_STEPS
_NOT_FOR_KEYWORDS = *_NOT_FOR_WAKING, measure.WORST_WORD, measure.WORST_PHONES, measure.WORST_GAP

_ROUNDS = 2  # of keyword trials
_UNSAID_GRAMMARS = 8
# How much a false sentence of the trials counts, beside a true one.
_SLIP_HAZARDS = 0.07, 0.2, 0.5  # in the order of `Findings.slips`
_KEYWORD_HAZARD = 0.17  # a trial has many more keywords listening than a real grammar
_WAKE_HAZARD = 0.3
_TALK_HAZARD = 0.3  # of a short word, which nothing could tell from the same sounds in talk
_LONG_TALK_HAZARD = 5.0  # a board hears far more talk than the trials hold
_SHORT_PHONES = 5

_WAKE_PHONES = 6
_WAKE_GRAMMARS, _WAKE_PHRASES = 5, 30
_WAKE_ALARMS_AN_HOUR = 0.06
# A user pauses around a wake phrase. One false one in twenty has a pause before it, and one in
# ten after it, which are worth 3 and 2.3 nats.
_WAKE_PAUSE_WEIGHTS = {measure.LEAD: -384, measure.TRAIL: -295}
# Log odds in 1/16 nat.
_CAREFUL_NEED, _ALWAYS_NEED = 36, 26


@dataclass
class Outcomes:
    """The measures of sentences that the firmware accepted, or thought worth rejecting."""

    true: list[Measures] = field(default_factory=list)
    false: list[Measures] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    """`slips` were heard in speech with one word wrong, with one more, and with one left out."""

    commands: list[Measures]
    slips: tuple[list[Measures], list[Measures], list[Measures]]
    keywords: Outcomes
    in_talk: list[Measures]
    wakes_in_talk: list[Measures]
    wake_hours: float  # the talk's, times the wake phrases that heard it


def _heard(trials: Iterable[Trial], name: str) -> Iterator[tuple[Said, Command]]:
    for trial in tqdm(trials, name, unit="grammar", mininterval=5):
        rejected: list[Command] = []
        replay = Replay(trial.table, rejected.append)
        for said in trial.recordings:
            yield from ((said, command) for command in replay.hear(said.steps) + rejected)
            rejected.clear()
            replay.reset()


def _outcomes(trials: Iterable[Trial], name: str, anywhere: bool) -> Outcomes:
    outcomes = Outcomes()
    for said, command in _heard(trials, name):
        truth = " ".join(said.words)
        if f" {command.text} " in f" {truth} " if anywhere else command.text == truth:
            outcomes.true.append(command.evidence)
        # "nation" in "international" was said, but is not wanted: it teaches nothing.
        elif not anywhere or command.text not in truth:
            outcomes.false.append(command.evidence)
    return outcomes


def with_calibration(model: Model, weights: list[list[list[int]]], needs: list[int]) -> Model:
    calibration = {**_SEARCH, "weights": weights, "needs": needs}
    return replace(model, info={**model.info, "calibration": calibration})


def roughly(model: Model) -> Model:
    return with_calibration(model, [[_ROUGH], [_ROUGH_KEYWORD], [_ROUGH_KEYWORD]], [0] * 5)


def try_out(model: Model, scenes: Scenes, rng: random.Random) -> Findings:
    trials = Trials(model, scenes.sentences + scenes.words + scenes.talk, rng)
    right, wrong, more, left_out = (
        _outcomes(trials.commands(scenes.sentences + scenes.words, about), "trying commands", False)
        for about in (trials.itself, trials.another_word, trials.a_word_less, trials.a_word_more)
    )
    keywords = trials.keywords(scenes.sentences * _ROUNDS)
    unsaid = (trials.unsaid(scenes.talk) for _ in range(_UNSAID_GRAMMARS))
    phrases = trials.wake_phrases(scenes.sentences, _WAKE_GRAMMARS * _WAKE_PHRASES)
    wakes = (
        Trial(phrases_table(phrases[at : at + _WAKE_PHRASES], model, anywhere=True), scenes.talk)
        for at in range(0, len(phrases), _WAKE_PHRASES)
    )
    steps = sum(len(said.steps) for said in scenes.talk if said.words)
    return Findings(
        right.true,
        (right.false + wrong.false, more.false, left_out.false),
        _outcomes(keywords, "trying keywords", anywhere=True),
        _outcomes(unsaid, "trying talk", anywhere=True).false,
        _outcomes(wakes, "trying wake phrases", anywhere=True).false,
        steps * model.info["step_ms"] / 3.6e6 * len(phrases),
    )


def _long(sentences: list[Measures]) -> list[Measures]:
    return [measures for measures in sentences if measures[measure.PHONES] >= _WAKE_PHONES]


def _wake(findings: Findings) -> list[int]:
    """Weights by which even odds give few enough false alarms."""
    true, false = _long(findings.keywords.true), _long(findings.keywords.false)
    weights = _ROUGH_KEYWORD
    if true and false:
        weights = fit_weights(true, false + findings.wakes_in_talk, _WAKE_HAZARD, _NOT_FOR_WAKING)
    weights = row(dict(enumerate(weights)) | _WAKE_PAUSE_WEIGHTS)
    odds = sorted(measure.log_odds(list(each), [weights]) for each in findings.wakes_in_talk)
    allowed = int(findings.wake_hours * _WAKE_ALARMS_AN_HOUR)
    need = odds[-allowed - 1] + 1 if len(odds) > allowed else 0
    weights[measure.ONE] -= need << measure.WEIGHT_SHIFT >> 6
    return weights


def fit(model: Model, findings: Findings) -> Model:
    commands, keywords = findings.commands, findings.keywords
    keyword = _ROUGH_KEYWORD
    hazards = [
        fit_weights(commands, false, hazard) if commands and false else _ROUGH
        for false, hazard in zip(findings.slips, _SLIP_HAZARDS, strict=True)
    ]
    if commands and findings.in_talk:
        short = (measures[measure.PHONES] <= _SHORT_PHONES for measures in findings.in_talk)
        hazard = [_TALK_HAZARD if each else _LONG_TALK_HAZARD for each in short]
        hazards.append(fit_weights(commands, findings.in_talk, hazard, _CHOICES))
    if keywords.true and keywords.false:
        keyword = fit_weights(keywords.true, keywords.false, _KEYWORD_HAZARD, _NOT_FOR_KEYWORDS)
    # A word may be left out of a key phrase too, and that needs no pauses around it.
    left_out = row(dict(enumerate(hazards[2])) | {measure.LEAD: 0, measure.TRAIL: 0})
    needs = [0, 0, 0, _CAREFUL_NEED, _ALWAYS_NEED]
    return with_calibration(model, [hazards, [keyword, left_out], [_wake(findings)]], needs)


def calibrate(model: Model, recordings: Recordings) -> Model:
    rng, rough = random.Random(0), roughly(model)
    return fit(model, try_out(rough, set_scenes(rough, recordings, rng), rng))
