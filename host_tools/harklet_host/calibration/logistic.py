"""Logistic regression, from the firmware's measures of a sentence to its integer weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import optimize, special

from harklet import evidence

_SCALE = evidence.ODDS_UNIT << evidence.WEIGHT_SHIFT
_RIDGE = 2e-4
# Costs can only count against a sentence, and length only for it, whatever the trials.
_AGAINST = (
    evidence.STEP_COST,
    evidence.PHONE_COST,
    evidence.DOUBT,
    evidence.WORST_WORD,
    evidence.WORST_PHONES,
    evidence.WORST_GAP,
    evidence.LEAD,
    evidence.TRAIL,
)
_FOR = (evidence.PHONES, evidence.FEW_STEPS, evidence.STEPS)


def row(weights: Mapping[int, int]) -> list[int]:
    """Zero for the measures that are not named."""
    return [weights.get(measure, 0) for measure in range(evidence.COUNT)]


def fit_weights(
    true: Sequence[Sequence[int]],
    false: Sequence[Sequence[int]],
    hazard: float | Sequence[float],
    ignored: Sequence[int] = (),
) -> list[int]:
    """Weights for `evidence.log_odds`. Each false sentence counts `hazard` times a true one.

    The weights of the `ignored` measures are zero.
    """
    measures = np.array([*true, *false])
    spread = np.std(measures, axis=0)
    spread[spread == 0] = 64
    inputs = measures / spread
    truth = np.arange(len(inputs)) < len(true)
    share = np.concatenate([np.ones(len(true)), np.broadcast_to(hazard, len(false))]) / len(true)
    ridge = np.where(np.arange(evidence.COUNT) == evidence.ONE, 0, _RIDGE)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = inputs @ weights
        value = share @ (np.logaddexp(0, odds) - truth * odds) + ridge @ weights**2
        return value, (share * (special.expit(odds) - truth)) @ inputs + 2 * ridge * weights

    bounds = [
        (0 if n in _FOR or n in ignored else None, 0 if n in _AGAINST or n in ignored else None)
        for n in range(evidence.COUNT)
    ]
    best = optimize.minimize(loss, np.zeros(evidence.COUNT), jac=True, bounds=bounds).x
    return [round(weight) for weight in best / spread * _SCALE]
