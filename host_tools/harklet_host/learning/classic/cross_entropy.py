"""Frame-level cross-entropy training: each step's scores tell its senone from all others.

Baum-Welch takes the streams to be independent, so it counts shared evidence many times over.
That leaves a word sure of itself on sounds that are no word. This needs many takes, or it overfits.
"""

import numpy as np
from scipy.special import softmax

from harklet_host.learning.classic.baum_welch import accumulate, one_hot
from harklet_host.learning.classic.descent import Descent
from harklet_host.learning.classic.hmm import Indices, Reals
from harklet_host.learning.classic.scorer import BACKGROUND, SILENCES

_EPOCHS = 6
_BATCH_STEPS = 512
_RATE = 0.007  # nats: the root mean square of a score's first changes
_ACOUSTIC_SCALE = 0.78  # of the scores, as neighbouring steps are not independent either


def train_cross_entropy(
    codes: Indices, posteriors: Reals, scores: Reals, smoothing: Reals
) -> Reals:
    """Descends the cross-entropy to `posteriors`, which is (steps, senones)."""
    rng = np.random.default_rng(0)
    log_prior = np.log(posteriors.mean(axis=0) + 1e-4)
    batches = _EPOCHS * len(codes) // _BATCH_STEPS
    descent = Descent(scores, _RATE, batches, axes=(0, 1))
    for _ in range(batches):
        steps = rng.integers(len(codes), size=_BATCH_STEPS)
        totals = one_hot(codes[steps]) @ descent.scores.reshape(-1, scores.shape[2])
        given, wanted = softmax(totals + log_prior, axis=1), posteriors[steps]
        for kinds in (slice(SILENCES), slice(BACKGROUND.start, BACKGROUND.stop)):  # any will do
            among = given[:, kinds] / (given[:, kinds].sum(axis=1, keepdims=True) + 1e-30)
            wanted[:, kinds] = wanted[:, kinds].sum(axis=1, keepdims=True) * among
        descent.step(smoothing @ accumulate(codes[steps], wanted - given))
    return descent.scores * _ACOUSTIC_SCALE
