"""Logistic regression, from the firmware's measures of a sentence to its integer weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

from harklet.decision.verifier import ODDS_UNIT
from harklet.kernels import evidence

WEIGHT_SCALE = ODDS_UNIT << evidence.WEIGHT_SHIFT  # of a weighted sum, for a nat of odds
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
    evidence.PASSED_OVER,
)
_FOR = (evidence.PHONES, evidence.FEW_STEPS, evidence.STEPS)


def row(weights: Mapping[int, int]) -> list[int]:
    """Zero for the measures that are not named."""
    return [weights.get(measure, 0) for measure in range(evidence.COUNT)]


def log_odds(sentences: ArrayLike, rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """What the firmware's kernel gives, for the measures of many sentences at once."""
    weights = np.array([row(dict(enumerate(own))) for own in rows])
    sums = np.reshape(sentences, (-1, evidence.COUNT)).astype(np.int64) @ weights.T
    return np.asarray(sums.min(axis=1) >> evidence.WEIGHT_SHIFT)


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
