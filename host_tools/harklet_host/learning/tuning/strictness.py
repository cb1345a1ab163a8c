"""Calibrates a tuned model for its grammar: it must accept less that is wrong than its base."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.learning.calibration.shifting import log_odds_of, shifted
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Trials, outcomes
from harklet_host.model.acoustic import Model

Odds = NDArray[np.float64]

_NEAR_MISSES, _TALK_HOURS = 500, 2
_LENIENCY = 2.0  # nats, so that the trials show what nearly passes too
_SHARE = 0.7  # of the base's false accepts, which may remain
_NEGLIGIBLE = 0.02  # false accepts
_STEEPNESS = 2.0
# Nats. The bank's few hours cannot vouch for much more leniency than the base has.
_SHIFTS = np.arange(0.5, -6, -0.125)


def allowed_shift(base: Odds, tuned: Odds) -> float:
    """The most that `tuned` may gain. Both are false sentences' log odds, which pass from 0 up.

    Few or none pass, so those that nearly do are counted in part as well.
    """
    most = _SHARE * expit(_STEEPNESS * base).sum() + _NEGLIGIBLE
    for shift in _SHIFTS:
        soft, hard = expit(_STEEPNESS * (tuned + shift)).sum(), np.sum(tuned + shift >= 0)
        if soft <= most and hard <= np.sum(base >= 0):
            break
    return float(shift)


def _kinds(automaton: Automaton) -> dict[str, str]:
    """Of each intent, as `shifted` names them."""
    endings = (ending for state in automaton.states for ending in state.endings)
    open_ended = {ending.intent for ending in endings if ending.open_ended}
    return {
        own.name: "wake" if own.wake else "keyword" if own.always or n in open_ended else "command"
        for n, own in enumerate(automaton.intents)
    }


def calibrated(tuned: Model, base: Model, subject: Subject, trials: Trials, effort: float) -> Model:
    """`effort` is the share of the usual number of trials."""
    kinds = _kinds(subject.automaton)
    tables = [subject.table(shifted(model, *[_LENIENCY] * 3)) for model in (base, tuned)]

    def false_odds(table: bytes, in_talk: bool) -> dict[str, Odds]:
        count = round(_NEAR_MISSES * effort)
        clips = trials.talk(_TALK_HOURS * effort) if in_talk else trials.near_misses(count, base)
        found: dict[str, list[float]] = {kind: [] for kind in kinds.values()}
        for outcome in outcomes(table, clips):
            for command in outcome.commands + outcome.rejected:
                kind = kinds.get(command.intent)
                # A near miss of a command follows the true wake phrase.
                if kind and (in_talk or kind != "wake" or len(found) == 1):
                    found[kind].append(log_odds_of(command) - _LENIENCY)
        return {kind: np.array(odds) for kind, odds in found.items()}

    heard = [[false_odds(table, in_talk) for table in tables] for in_talk in (False, True)]
    shifts = {
        kind: min(allowed_shift(before[kind], after[kind]) for before, after in heard)
        for kind in kinds.values()
    }
    return shifted(tuned, **shifts)
