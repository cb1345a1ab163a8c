"""With many takes: trains each step's scores to tell its senone from all others.

Baum-Welch takes the streams to be independent, so it counts shared evidence many times over.
That leaves a word sure of itself on sounds that are no word. With few takes this learns by rote.
"""

import numpy as np
from scipy.special import softmax

from harklet_host.learning.classic.baum_welch import gather, one_hot
from harklet_host.learning.classic.hmm import Indices, Reals
from harklet_host.learning.classic.scorer import BACKGROUND, SILENCES

_PASSES = 6
_BATCH_STEPS = 512
_RATE = 0.007  # nats: the root mean square of a score's first changes
_WEIGHT = 0.78  # of the scores, as neighbouring steps are not independent either


def sharpen(codes: Indices, shares: Reals, scores: Reals, neighbourhoods: Reals) -> Reals:
    """Descends the cross-entropy to `shares`, which is (steps, senones)."""
    rng = np.random.default_rng(0)
    log_prior = np.log(shares.mean(axis=0) + 1e-4)
    batches = _PASSES * len(codes) // _BATCH_STEPS
    velocity, power = np.zeros_like(scores), np.zeros(scores.shape[2])
    for done in range(batches):
        steps = rng.integers(len(codes), size=_BATCH_STEPS)
        totals = one_hot(codes[steps]) @ scores.reshape(-1, scores.shape[2])
        given, wanted = softmax(totals + log_prior, axis=1), shares[steps]
        for kinds in (slice(SILENCES), slice(BACKGROUND.start, BACKGROUND.stop)):  # any will do
            among = given[:, kinds] / (given[:, kinds].sum(axis=1, keepdims=True) + 1e-30)
            wanted[:, kinds] = wanted[:, kinds].sum(axis=1, keepdims=True) * among
        descent = neighbourhoods @ gather(codes[steps], wanted - given)
        velocity += 0.2 * (descent - velocity)
        power += (np.mean(descent**2, axis=(0, 1)) - power) / (done + 1)
        scores = scores + _RATE * (1 - done / batches) * velocity / np.sqrt(power + 1e-12)
    return scores * _WEIGHT
