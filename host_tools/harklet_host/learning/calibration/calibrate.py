"""Fits the firmware's confidence to what was true in trials."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from harklet.kernels import evidence as measure
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.learning.calibration.findings import (
    WAKE_PHONES,
    WORD_PROBE,
    Findings,
    Measures,
    try_out,
)
from harklet_host.learning.calibration.logistic import fit_weights, log_odds
from harklet_host.learning.calibration.scenes import Recordings, set_scenes
from harklet_host.learning.scenes.maker import Surroundings
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import OTHER_READING, USUAL, USUAL_WORDS, packed, row

Weights = list[int]

# Lenient weights, which let the trials' false sentences be seen at all.
_ROUGH_COSTS = {measure.STEP_COST: -200, measure.PHONE_COST: -200, measure.ENTROPY: -100}
_ROUGH_COSTS |= {measure.NO_SPEECH: -1000}
_ROUGH = row({measure.ONE: 640, measure.PHONES: 300, measure.TRAIL: -200} | _ROUGH_COSTS)
_ROUGH_KEYWORD = row({measure.ONE: 80, measure.PHONES: 1500} | _ROUGH_COSTS)
_SEARCH = {"word_cost": 8, "garbage_cost": 20}

_CHOICES = measure.WORST_CHOICE, measure.UNHEARD  # only command trials have them as users do
# An accent or noise raises every word's cost, and an error only one, so these may excuse the worst.
_MEANS = measure.STEP_COST, measure.PHONE_COST
# A word that was left out is told by how faint it is. These would also refuse an accent.
_NOT_FOR_LEFT_OUT = *_MEANS, measure.WORST_WORD, measure.WORST_PHONES, measure.WORST_CHOICE
# The trials' true sentences follow no minutes of talk and no wake phrase.
_UNTRIED = measure.CHATTER, measure.UNDER_SPEAKER, measure.PASSED_OVER
# These tell of talk, and not of which words were said.
_OF_TALK = measure.TALK_BEFORE, measure.LOUD_AFTER, measure.FAINT, *_UNTRIED
# The trials' keywords have no pauses around them.
_NOT_FOR_KEYWORDS = (
    *(*_CHOICES, *_UNTRIED, measure.TALK_BEFORE, measure.LOUD_AFTER, measure.WORD_BEFORE),
    *(measure.AHEAD, measure.SHORTER, measure.CLOSENESS),
    *(measure.LEAD, measure.TRAIL, measure.FEW_PHONES, measure.FEW_STEPS),
)

# How much a false sentence of the trials counts, beside a true one.
_WRONG_WORD_WEIGHT = 0.1
_WORD_TOO_MANY_WEIGHT = 0.06
_LEFT_OUT_WEIGHT = 0.7
_LEFT_OUT_OF_KEYWORD_WEIGHT = 0.5
_KEYWORD_WEIGHT = 0.13  # a trial has many more keywords listening than a real grammar
_WAKE_WEIGHT = 0.3
# In talk, by the most phones. Nothing could tell a short word from the same sounds there, and
# commands of two short words are the likeliest to be heard by chance.
_TALK_WEIGHTS = {5: 0.12, 9: 3.0, math.inf: 0.5}
_LONG_PHONES, _LONG_TALK_WEIGHT = 18, 1.3
_MUFFLED_SHARE = 0.5  # of those, for talk in another room
# Hours of talk by changing voices give sentences that are pieced together from its faint parts.
# The trials are too short to hold enough of those, so this weight is set and not fitted.
_PASSED_OVER = {measure.PASSED_OVER: -1000}
_AMID_TALK = -1330  # at most, so that the clearest word between a radio's pauses is refused

# In an hour of talk, for each word or phrase that is listened for.
_WORD_ALARMS, _KEYWORD_ALARMS, _WAKE_ALARMS = 0.04, 0.04, 0.1
_CHATTER_WEIGHTS = range(-300, -2001, -50)
# A pause comes before 5 % of false wake phrases and, we take it, 90 % of true ones: 5.1 nats.
# One comes after 10 % and 50 % of them: 2.3 nats.
_WAKE_PAUSES = {measure.LEAD: -650, measure.TRAIL: -295}
# After minutes of talk as loud as itself it needs about a nat more, as false ones come from there.
_WAKE_IN_CHATTER = {measure.CHATTER: -170}
# Log odds in 1/16 nat.
_CAREFUL_THRESHOLD, _ALWAYS_THRESHOLD = 36, 26


def with_calibration(
    model: Model, weights: list[list[Weights]], thresholds: list[int], words: Sequence[int]
) -> Model:
    calibration = {**_SEARCH, "weights": packed(weights), "needs": thresholds, "words": list(words)}
    return replace(model, info={**model.info, "calibration": calibration})


def roughly(model: Model) -> Model:
    weights = [[_ROUGH], [_ROUGH_KEYWORD], [_ROUGH_KEYWORD]]
    return with_calibration(model, weights, [0] * 5, WORD_PROBE)


def _fitted(
    true: list[Measures],
    false: list[Measures],
    false_accept_weight: ArrayLike,
    unused: Sequence[int] = (),
    rough: Weights = _ROUGH,
    either_way: Sequence[int] = (),
) -> Weights:
    """The `rough` weights stand where the trials found nothing to learn from."""
    if true and false and np.any(false_accept_weight):
        return fit_weights(true, false, false_accept_weight, unused, either_way=either_way)
    return list(rough)


def _changed(weights: Weights, changes: Mapping[int, int]) -> Weights:
    return [changes.get(number, weight) for number, weight in enumerate(weights)]


def _guarded(weights: Weights, *measures: int) -> Weights:
    """The trials hold too few of what these measure, so each has at least its usual weight."""
    return _changed(weights, {n: min(weights[n], USUAL[n]) for n in measures})


def _of_length(sentences: list[Measures], phones: int) -> list[Measures]:
    return [measures for measures in sentences if measures[measure.PHONES] >= phones]


def _word_errors(findings: Findings) -> list[Weights]:
    true, unused = findings.commands, (*_OF_TALK, measure.SHORTER)
    more = _fitted(true, findings.word_too_many, _WORD_TOO_MANY_WEIGHT, unused, either_way=_MEANS)
    fewer = _fitted(true, findings.left_out, _LEFT_OUT_WEIGHT, _OF_TALK + _NOT_FOR_LEFT_OUT)
    return [
        _fitted(true, findings.wrong_word, _WRONG_WORD_WEIGHT, unused, either_way=_MEANS),
        _guarded(more, measure.WORD_BEFORE),
        _guarded(fewer, measure.NO_SPEECH, measure.SHORTER),
    ]


def _talk(findings: Findings, caution: float) -> list[Weights]:
    """Length excuses a poor fit only so far, so long sentences have weights of their own."""
    true, false = findings.commands, findings.in_talk + findings.in_muffled_talk
    shares = np.where(np.arange(len(false)) < len(findings.in_talk), 1, _MUFFLED_SHARE * caution)
    phones = np.array([each[measure.PHONES] for each in false])
    weights = _TALK_WEIGHTS | {math.inf: _TALK_WEIGHTS[math.inf] * caution}
    by_length = np.select([phones <= most for most in weights], list(weights.values()))
    of_long_ones = _LONG_TALK_WEIGHT * (phones >= _LONG_PHONES)
    unused = *_CHOICES, *_UNTRIED, measure.CLOSENESS, measure.SHORTER
    rows = [_fitted(true, false, shares * each, unused) for each in (by_length, of_long_ones)]
    rows[0][measure.TALK_BEFORE] = min(rows[0][measure.TALK_BEFORE], _AMID_TALK)
    return [_guarded(_changed(own, _PASSED_OVER), measure.UNDER_SPEAKER) for own in rows]


def _keyword(findings: Findings) -> list[Weights]:
    """A word may be left out of a key phrase too, and that needs no pauses around it."""
    true, false = findings.keywords.true, findings.keywords.false
    left_out = _fitted(findings.commands, findings.left_out, _LEFT_OUT_OF_KEYWORD_WEIGHT, _OF_TALK)
    in_talk = _fitted(true, false, _KEYWORD_WEIGHT, _NOT_FOR_KEYWORDS, _ROUGH_KEYWORD)
    return [
        _changed(left_out, {measure.LEAD: 0, measure.TRAIL: 0}),
        _guarded(in_talk, measure.NO_SPEECH, measure.UNDER_SPEAKER, measure.WORD_BEFORE),
    ]


def _against_chatter(
    rows: list[Weights], first: int, alarms: list[Measures], allowed: float
) -> list[Weights]:
    """Gives the rows from `first` the least weight on chatter that lets only so many pass."""
    for weight in _CHATTER_WEIGHTS:
        rows[first:] = [_changed(own, {measure.CHATTER: weight}) for own in rows[first:]]
        if np.count_nonzero(log_odds(alarms, [OTHER_READING, *rows]) >= 0) <= allowed:
            break
    return rows


def _wake(findings: Findings) -> list[Weights]:
    """Weights by which even odds give few enough false alarms."""
    true = _of_length(findings.keywords.true, WAKE_PHONES)
    near, muffled = (
        _of_length(own, WAKE_PHONES)
        for own in (findings.keywords_in_talk, findings.keywords_in_muffled_talk)
    )
    false = _of_length(findings.keywords.false, WAKE_PHONES) + near + muffled
    weights = _fitted(true, false, _WAKE_WEIGHT, _NOT_FOR_KEYWORDS, _ROUGH_KEYWORD)
    weights = _guarded(_changed(weights, _WAKE_PAUSES), measure.NO_SPEECH)
    allowed, thresholds = int(findings.wake_hours * _WAKE_ALARMS), []
    for alarms in near, muffled:
        odds = sorted(log_odds(alarms, [weights]).tolist())
        if len(odds) > allowed:
            thresholds.append(odds[-allowed - 1] + 1)
    weights[measure.ONE] -= max(thresholds, default=0) << measure.WEIGHT_SHIFT >> 6
    return [_changed(weights, _WAKE_IN_CHATTER)]


def _words(findings: Findings, rows: list[Weights]) -> list[int]:
    """A word's log odds, from its own cost and its sentence's odds, where that is not hopeless."""
    cost, odds = measure.WORST_PHONES, measure.STEPS  # places, in which they get the right signs
    words = findings.words
    of_sentences = log_odds([word.sentence for word in words], rows)
    sides: tuple[list[Measures], list[Measures]] = [], []
    for word, own in zip(words, of_sentences.tolist(), strict=True):
        # Few sentences are one word from the grammar's, and each of those has right words too.
        if own > -_ALWAYS_THRESHOLD and (word.is_possible or word.luck < _WRONG_WORD_WEIGHT):
            sides[not word.is_right].append(row({measure.ONE: 64, cost: word.cost, odds: own}))
    if not all(sides):
        return USUAL_WORDS
    weights = fit_weights(*sides, 1)
    return [64 * weights[measure.ONE], weights[cost], weights[odds]]


def fit(model: Model, findings: Findings, caution: float = 1.0) -> Model:
    """`caution` multiplies the weight of talk that passes for more than a short command,
    and again that of muffled talk.
    """
    commands = _word_errors(findings) + _talk(findings, caution)
    words, keywords = findings.words_in_talk, findings.keywords_in_talk
    weights = [
        _against_chatter(commands, -2, words, findings.word_hours * _WORD_ALARMS),
        _against_chatter(
            _keyword(findings), -1, keywords, findings.keyword_hours * _KEYWORD_ALARMS
        ),
        _wake(findings),
    ]
    thresholds = [0, 0, 0, _CAREFUL_THRESHOLD, _ALWAYS_THRESHOLD]
    return with_calibration(model, weights, thresholds, _words(findings, commands))


def calibrate(
    model: Model,
    recordings: Recordings,
    surroundings: Surroundings,
    commands: Automaton | None,
    caution: float,
) -> Model:
    rough = roughly(model)
    return fit(
        model, try_out(rough, set_scenes(rough, recordings, surroundings), commands), caution
    )
