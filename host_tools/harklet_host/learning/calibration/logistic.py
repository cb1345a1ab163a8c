"""Logistic regression, from the firmware's measures of a sentence to its integer weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from harklet.decision import evidence

WEIGHT_SCALE = evidence.ODDS_UNIT << evidence.WEIGHT_SHIFT  # of a weighted sum, for a nat of odds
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
    evidence.WORST_CHOICE,
    evidence.UNHEARD,
)
_FOR = (evidence.PHONES, evidence.FEW_STEPS, evidence.STEPS)


def row(weights: Mapping[int, int]) -> list[int]:
    """Zero for the measures that are not named."""
    return [weights.get(measure, 0) for measure in range(evidence.COUNT)]


def fit_weights(
    true: Sequence[Sequence[int]],
    false: Sequence[Sequence[int]],
    hazard: ArrayLike,
    fixed: Sequence[int] = (),
    usual: Sequence[int] = (0,) * evidence.COUNT,
    pull: float = _RIDGE,
    either_way: Sequence[int] = (),
) -> list[int]:
    """Weights for `evidence.log_odds`. Each false sentence counts `hazard` times a true one.

    They `pull` towards the `usual` weights, which those of the `fixed` measures keep.
    The costs in `either_way` may count for a sentence too.
    """
    measures = np.array([*true, *false])
    spread = np.std(measures, axis=0)
    spread[spread == 0] = 64
    # Left off centre, a measure that hardly varies stands in for the bias, and the fit stalls.
    centre = np.where(np.arange(evidence.COUNT) == evidence.ONE, 0, measures.mean(axis=0)) / spread
    inputs = measures / spread - centre
    truth = np.arange(len(inputs)) < len(true)
    share = np.concatenate([np.ones(len(true)), np.broadcast_to(hazard, len(false))]) / len(true)
    ridge = np.where(np.arange(evidence.COUNT) == evidence.ONE, 0, pull)
    start = np.array(usual) * spread / WEIGHT_SCALE
    start[evidence.ONE] += start @ centre

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = inputs @ weights
        moved = weights - start
        value = share @ (np.logaddexp(0, odds) - truth * odds) + ridge @ moved**2
        return value, (share * (special.expit(odds) - truth)) @ inputs + 2 * ridge * moved

    against = set(_AGAINST) - set(either_way)
    bounds = [
        (own, own) if n in fixed else (0 if n in _FOR else None, 0 if n in against else None)
        for n, own in enumerate(start)
    ]
    best = optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x
    best[evidence.ONE] -= best @ centre
    return [round(weight) for weight in best / spread * WEIGHT_SCALE]
