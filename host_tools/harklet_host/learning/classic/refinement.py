"""Minimum-classification-error training: each example against all that it might be taken for."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from harklet_host.learning.classic.baum_welch import Evidence, Example, gather
from harklet_host.learning.classic.hmm import Hmm, Reals

_PASSES = 2
_BATCH = 32
_RATE = 0.004  # nats: the root mean square of a score's first changes
_SLOPE = 0.15  # of the smoothed count of errors, for each nat


def error(example: Example, scores: Reals, rivals: Hmm) -> tuple[float, Reals]:
    """A smooth count of errors, from 0 to 1, and how it falls with each step's senone scores.

    `rivals` holds every path, the example's own too.
    """
    evidence = Evidence(example.codes, scores)
    (own, own_shares), (every, all_shares) = map(evidence.explain, (example.hmm, rivals))
    if not np.isfinite(own):
        return 1.0, own_shares
    wrong = max(-np.expm1(min(own - every, 0)), 1e-9)  # the share of the paths that are errors
    loss = expit(_SLOPE * (every + np.log(wrong) - own))
    return loss, (own_shares - all_shares) * (_SLOPE * loss * (1 - loss) / wrong)


def refine(examples: Sequence[Example], scores: Reals, rivals: Hmm, neighbourhoods: Reals) -> Reals:
    """Gradient descent. An entry's neighbours move with it, so that little is learned by rote."""
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(_PASSES)])
    batches = np.array_split(order, max(len(order) // _BATCH, 1))
    velocity, power = np.zeros_like(scores), 0.0
    for done, batch in enumerate(batches):
        codes = np.concatenate([examples[index].codes for index in batch])
        slopes = np.concatenate([error(examples[index], scores, rivals)[1] for index in batch])
        descent = neighbourhoods @ gather(codes, slopes)
        velocity += 0.2 * (descent - velocity)
        power += (np.mean(descent**2) - power) / (done + 1)
        scores = scores + _RATE * (1 - done / len(batches)) * velocity / np.sqrt(power + 1e-20)
    return scores
