"""Calibrates a tuned model for its grammar: it must accept less that is wrong than its base."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from harklet.decision.verifier import ODDS_UNIT, WORD_ERROR_ROWS
from harklet.kernels import evidence
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.learning.calibration.logistic import log_odds
from harklet_host.learning.calibration.shifting import (
    KINDS,
    accepting_nothing,
    is_judged,
    more_careful,
    reweighted,
    shifted,
)
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Clip, Trials, outcomes
from harklet_host.model.acoustic import Model

Odds = NDArray[np.float64]
Measures = dict[str, list[Sequence[int]]]  # of false sentences, by kind

_NEAR_MISSES, _TALK_HOURS = 500, 2
_LENIENCY = 2.0  # nats, so that the trials show what nearly passes too
_NEGLIGIBLE = 0.02  # false accepts
_STEEPNESS = 2.0
# Nats. The bank's few hours cannot vouch for more leniency than the base has.
_SHIFTS = np.arange(0, -8, -0.125)
# A tuned network gives true words lower costs. So for near misses, the first nats of a shift are
# taken by weighting the worst word's costs more, which loses fewer true sentences than a bias.
_WORST = evidence.WORST_WORD, evidence.WORST_PHONES, evidence.WORST_CHOICE
_WEIGHTED_NATS, _WEIGHT_A_NAT = 4, 0.3
_NEAR_MISS_SHARE = 0.92  # of the base's, since real ones pass a little oftener than spliced ones
# A network learns a small grammar by heart, and then guesses oftener than the trials say. Nats, by
# the grammar's pairs of phones.
_PAIRS, _NEAR_MISS_MARGINS = (35, 80, 100), (-1.5, -1.25, 0)
_CAREFUL_MARGIN = 1.0  # nats

# Two hours of talk hold no false alarm, or one by luck. So the nearest few stand for the rarer
# ones, whose rate falls by e in about 1.2 nats.
_NEAREST = 8
_TALK_LENIENCY, _UNSEEN = 5.0, -8.0  # nats; and the log odds of what is then still not reported
_HARMLESS = -5.5  # a mean of the nearest, at which there would be one in fifty hours
_IN_CHATTER = -220  # more weight, which halves the false alarms after minutes of talk
# Nats. Tuning has heard the bank's kind of talk, so other talk passes oftener than the trials say.
# A keyword is said amid talk, and would be lost one time in ten.
_TALK_MARGINS = {"wake": -1.5, "command": -1.5, "keyword": 0.0}


def allowed_shift(base: Odds, tuned: Callable[[float], Odds]) -> float:
    """The highest at which `tuned` passes no more than `base`. Both give false sentences' odds.

    Few pass, so those that nearly do count in part as well.
    """
    most = _NEAR_MISS_SHARE * expit(_STEEPNESS * base).sum() + _NEGLIGIBLE
    return _highest(
        tuned,
        lambda odds: expit(_STEEPNESS * odds).sum() <= most and sum(odds >= 0) <= sum(base >= 0),
    )


def allowed_shift_in_talk(base: Odds, tuned: Callable[[float], Odds]) -> float:
    """The same for false alarms."""

    def nearest(odds: Odds) -> float:
        return float(np.sort(np.append(odds, [_UNSEEN] * _NEAREST))[-_NEAREST:].mean())

    most = max(nearest(base), _HARMLESS)
    return _highest(tuned, lambda odds: nearest(odds) <= most)


def _highest(tuned: Callable[[float], Odds], will_do: Callable[[Odds], bool]) -> float:
    return float(next((shift for shift in _SHIFTS if will_do(tuned(shift))), _SHIFTS[-1]))


def _kinds(automaton: Automaton) -> dict[str, str]:
    """Of each intent."""
    endings = (ending for state in automaton.states for ending in state.endings)
    open_ended = {ending.intent for ending in endings if ending.open_ended}
    return {
        own.name: "wake" if own.wake else "keyword" if own.always or n in open_ended else "command"
        for n, own in enumerate(automaton.intents)
    }


def _measures(table: bytes, clips: Iterable[Clip], kinds: dict[str, str]) -> Measures:
    found: Measures = {kind: [] for kind in KINDS}
    for outcome in outcomes(table, clips):
        for command in filter(is_judged, outcome.commands + outcome.rejected):
            if command.intent in kinds:
                found[kinds[command.intent]].append(command.evidence)
    return found


def _rows(model: Model, kind: str, in_talk: bool) -> range:
    """Those that judge such false sentences."""
    count = len(model.info["calibration"]["weights"][KINDS.index(kind)])
    if kind == "command":
        return range(WORD_ERROR_ROWS, count) if in_talk else range(1, WORD_ERROR_ROWS)
    return range(count - 1 if in_talk else 1, count)


def _moved(model: Model, kind: str, in_talk: bool, shift: float) -> Model:
    rows, weighted = _rows(model, kind, in_talk), 0 if in_talk else min(-shift, _WEIGHTED_NATS)
    factor = 1 + _WEIGHT_A_NAT * weighted
    model = reweighted(model, kind, rows, _WORST, lambda weight: round(weight * factor))
    return shifted(model, rows=rows, **{kind: shift + weighted})


def _odds(model: Model, kind: str, in_talk: bool, false: Measures, shift: float) -> Odds:
    weights = _moved(model, kind, in_talk, shift).info["calibration"]["weights"]
    return log_odds(false[kind], weights[KINDS.index(kind)]) / ODDS_UNIT


def _for_trials(model: Model, in_talk: bool) -> Model:
    nats = _TALK_LENIENCY if in_talk else _LENIENCY
    lenient = shifted(model, nats, nats, nats)
    return accepting_nothing(lenient) if in_talk else lenient


def with_margins(tuned: Model, pairs: float) -> Model:
    """For what the trials cannot show. `pairs` is as in a `Plan`."""
    for kind in KINDS:
        rows = _rows(tuned, kind, in_talk=True)
        tuned = reweighted(tuned, kind, rows, [evidence.CHATTER], lambda own: own + _IN_CHATTER)
        tuned = _moved(tuned, kind, True, _TALK_MARGINS[kind])
    tuned = _moved(tuned, "command", False, float(np.interp(pairs, _PAIRS, _NEAR_MISS_MARGINS)))
    return more_careful(tuned, _CAREFUL_MARGIN)


def calibrated(tuned: Model, base: Model, subject: Subject, trials: Trials, effort: float) -> Model:
    """`effort` is the share of the usual number of trials."""
    every = _kinds(subject.automaton)
    # A near miss of a command follows the true wake phrase.
    commands = {name: kind for name, kind in every.items() if kind != "wake"} or every
    near_misses = partial(trials.near_misses, round(_NEAR_MISSES * effort), base)
    talk = partial(trials.talk, _TALK_HOURS * effort)
    for in_talk, clips, kinds, allowed in (
        (False, near_misses, commands, allowed_shift),
        (True, talk, every, allowed_shift_in_talk),
    ):
        before, after = (
            _measures(subject.table(_for_trials(model, in_talk)), clips(), kinds)
            for model in (base, tuned)
        )
        for kind in KINDS:
            odds = partial(_odds, tuned, kind, in_talk, after)
            tuned = _moved(
                tuned, kind, in_talk, allowed(_odds(base, kind, in_talk, before, 0), odds)
            )
    return tuned
