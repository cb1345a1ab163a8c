"""Logistic regression, from the firmware's measures of a sentence to its integer weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

from harklet.kernels import evidence
from harklet_host.model.calibration import WEIGHT_SCALE, row

_MOST_WEIGHT = 32000  # the firmware keeps 16 bits
_RIDGE = 2e-4
# Costs can only count against a sentence, and length only for it, whatever the trials.
_AGAINST = (
    evidence.STEP_COST,
    evidence.PHONE_COST,
    evidence.ENTROPY,
    evidence.WORST_WORD,
    evidence.WORST_PHONES,
    evidence.WORST_GAP,
    evidence.LEAD,
    evidence.TRAIL,
    evidence.WORST_CHOICE,
    evidence.UNHEARD,
    evidence.TALK_BEFORE,
    evidence.LOUD_AFTER,
    *range(evidence.PASSED_OVER, evidence.COUNT),
)
_FOR = (evidence.PHONES, evidence.FEW_STEPS, evidence.STEPS)


def log_odds(sentences: ArrayLike, rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """What the firmware's kernel gives, for the measures of many sentences at once."""
    weights = np.array([row(dict(enumerate(own))) for own in rows])
    sums = np.reshape(sentences, (-1, evidence.COUNT)).astype(np.int64) @ weights.T
    odds = np.full(len(sums), 1 << 16)
    for total in sums.T >> evidence.WEIGHT_SHIFT:
        odds = np.minimum(odds, total) - (np.maximum(54 - abs(total - odds), 0) ** 2 >> 8)
    return odds


def fit_weights(
    true: Sequence[Sequence[int]],
    false: Sequence[Sequence[int]],
    false_accept_weight: ArrayLike,
    fixed: Sequence[int] = (),
    usual: Sequence[int] = (0,) * evidence.COUNT,
    pull: float = _RIDGE,
    either_way: Sequence[int] = (),
) -> list[int]:
    """Weights for `evidence.log_odds`. A false sentence counts as `false_accept_weight`.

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
    share = np.concatenate(
        [np.ones(len(true)), np.broadcast_to(false_accept_weight, len(false))]
    ) / len(true)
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
        (own, own) if n in fixed else (-most * (n not in _FOR), most * (n not in against))
        for n, (own, most) in enumerate(
            zip(start, _MOST_WEIGHT * spread / WEIGHT_SCALE, strict=True)
        )
    ]
    best = optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x
    best[evidence.ONE] -= best @ centre
    return [round(weight) for weight in best / spread * WEIGHT_SCALE]
