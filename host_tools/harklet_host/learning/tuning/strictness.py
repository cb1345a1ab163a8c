"""Calibrates a tuned model for its grammar: it must accept less that is wrong than its base."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from harklet.decision.verifier import ODDS_UNIT, WORD_ERROR_ROWS
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.learning.calibration.logistic import log_odds
from harklet_host.learning.calibration.shifting import KINDS, is_judged, shifted
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Clip, Trials, outcomes
from harklet_host.model.acoustic import Model

Odds = NDArray[np.float64]
Measures = dict[str, list[Sequence[int]]]  # of false sentences, by kind

_NEAR_MISSES, _TALK_HOURS = 400, 2
_LENIENCY = 2.0  # nats, so that the trials show what nearly passes too
_TALK_SHARE = 0.7  # of the base's false accepts, which may remain
_NEGLIGIBLE = 0.02  # false accepts
_STEEPNESS = 2.0
# Nats. The bank's few hours cannot vouch for more leniency than the base has.
_SHIFTS = np.arange(0, -6, -0.125)
_FIRST_NATS = 2  # by which the row for a wrong word moves alone, as that loses fewest true ones


def allowed_shift(base: Odds, tuned: Callable[[float], Odds], share: float) -> float:
    """The highest at which `tuned` passes that `share` of what `base` does, or less.

    Both give false sentences' log odds. Few pass, so those that nearly do count in part as well.
    """
    most = share * expit(_STEEPNESS * base).sum() + _NEGLIGIBLE
    for shift in _SHIFTS:
        odds = tuned(shift)
        passed = np.sum(odds >= 0)
        if expit(_STEEPNESS * odds).sum() <= most and passed <= np.sum(base >= 0):
            break
    return float(shift)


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


def _moved(model: Model, kind: str, in_talk: bool, shift: float) -> Model:
    rows = len(model.info["calibration"]["weights"][KINDS.index(kind)])
    if kind != "command":
        return shifted(model, rows=range(1, rows), **{kind: shift})
    if in_talk:
        return shifted(model, shift, rows=range(WORD_ERROR_ROWS, rows))
    model = shifted(model, shift, rows=range(1, 2))
    return shifted(model, min(shift + _FIRST_NATS, 0), rows=range(2, WORD_ERROR_ROWS))


def _odds(model: Model, kind: str, in_talk: bool, false: Measures, shift: float) -> Odds:
    weights = _moved(model, kind, in_talk, shift).info["calibration"]["weights"]
    return log_odds(false[kind], weights[KINDS.index(kind)]) / ODDS_UNIT


def calibrated(tuned: Model, base: Model, subject: Subject, trials: Trials, effort: float) -> Model:
    """`effort` is the share of the usual number of trials."""
    every = _kinds(subject.automaton)
    # A near miss of a command follows the true wake phrase.
    commands = {name: kind for name, kind in every.items() if kind != "wake"} or every
    lenient = (shifted(model, _LENIENCY, _LENIENCY, _LENIENCY) for model in (base, tuned))
    tables = list(map(subject.table, lenient))
    for in_talk, clips, kinds, share in (
        (False, partial(trials.near_misses, round(_NEAR_MISSES * effort), base), commands, 1),
        (True, partial(trials.talk, _TALK_HOURS * effort), every, _TALK_SHARE),
    ):
        before, after = (_measures(table, clips(), kinds) for table in tables)
        for kind in KINDS:
            odds = partial(_odds, tuned, kind, in_talk, after)
            shift = allowed_shift(_odds(base, kind, in_talk, before, 0), odds, share)
            tuned = _moved(tuned, kind, in_talk, shift)
    return tuned
