"""Logistic regression, from the firmware's measures of a sentence to its integer weights."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from harklet import evidence

_SCALE = evidence.ODDS_UNIT << evidence.WEIGHT_SHIFT
_RIDGE = 2e-4
# Costs can only count against a sentence, and length and voice only for it, whatever the trials.
_AGAINST = (
    evidence.MEAN_COST,
    evidence.WORST_STRETCH,
    evidence.WORST_WORD,
    evidence.COSTLIEST_WORD,
    evidence.LEAD,
    evidence.TRAIL,
)
_FOR = (evidence.SHORT_STEPS, evidence.LONG_STEPS, evidence.VOICE)


def fit_weights(
    measures: Sequence[Sequence[int]],
    right: Sequence[bool],
    importance: Sequence[float],
    ignored: Sequence[int] = (),
) -> list[int]:
    """Weights for `evidence.log_odds`. Those of the `ignored` measures are zero."""
    spread = np.std(measures, axis=0)
    spread[spread == 0] = 64
    # These are nearly always zero, and a few trials must not give them a great weight.
    spread[[evidence.LEAD, evidence.TRAIL]] = 60
    inputs = np.array(measures) / spread
    truth, share = np.array(right, float), np.array(importance) / np.sum(importance)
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
