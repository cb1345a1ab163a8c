"""Minimum classification error (MCE) training: each example against all competing strings."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from harklet_host.learning.classic.baum_welch import Emissions, Example, accumulate
from harklet_host.learning.classic.descent import Descent
from harklet_host.learning.classic.hmm import Hmm, Reals

_EPOCHS = 2
_BATCH = 32
_RATE = 0.004  # nats: the root mean square of a score's first changes
_SIGMOID_SLOPE = 0.15  # of the smoothed count of errors, for each nat


def error(example: Example, scores: Reals, competitors: Hmm) -> tuple[float, Reals]:
    """A smooth count of errors, from 0 to 1, and minus its gradient at each step's scores.

    `competitors` holds every path, the example's own too.
    """
    emissions = Emissions(example.codes, scores)
    own, own_posteriors = emissions.forward_backward(example.hmm)
    every, all_posteriors = emissions.forward_backward(competitors)
    if not np.isfinite(own):
        return 1.0, own_posteriors
    wrong = max(-np.expm1(min(own - every, 0)), 1e-9)  # the share of the paths that are errors
    loss = expit(_SIGMOID_SLOPE * (every + np.log(wrong) - own))
    return loss, (own_posteriors - all_posteriors) * (_SIGMOID_SLOPE * loss * (1 - loss) / wrong)


def train_mce(
    examples: Sequence[Example], scores: Reals, competitors: Hmm, smoothing: Reals
) -> Reals:
    """Gradient descent. An entry's neighbours move with it, against overfitting."""
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, max(len(order) // _BATCH, 1))
    descent = Descent(scores, _RATE, len(batches), axes=(0, 1, 2))
    for batch in batches:
        codes = np.concatenate([examples[index].codes for index in batch])
        by_step = [error(examples[index], descent.scores, competitors)[1] for index in batch]
        descent.step(smoothing @ accumulate(codes, np.concatenate(by_step)))
    return descent.scores
