"""Baum-Welch training of discrete HMMs: each senone's probability of each codebook entry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from harklet.kernels.classic import ENTRIES
from harklet_host.learning.classic.hmm import Hmm, Indices, Reals, forward_backward
from harklet_host.learning.classic.scorer import SILENCES

# Streams are far from independent, so all their log probabilities together count as this many.
_ACOUSTIC_SCALE = 4.5
_FLOOR = 0.01  # the share of each distribution that is uniform


@dataclass(frozen=True)
class Example:
    """`codes` is (steps, streams), and `hmm` every way to say what is said in them."""

    codes: Indices
    hmm: Hmm


def one_hot(codes: Indices) -> sparse.csr_array:
    """(steps, streams * ENTRIES), by which scores are summed and counts accumulated."""
    steps, streams = codes.shape
    columns = (codes + ENTRIES * np.arange(streams)).ravel()
    rows = np.arange(0, codes.size + 1, streams)
    return sparse.csr_array((np.ones(codes.size), columns, rows), (steps, streams * ENTRIES))


def accumulate(codes: Indices, posteriors: Reals) -> Reals:
    """(streams, ENTRIES, senones): each entry's sum of the senones' posteriors in its steps."""
    return np.asarray(one_hot(codes).T @ posteriors).reshape(codes.shape[1], ENTRIES, -1)


class Emissions:
    """Each senone's likelihood in each step of some codes."""

    def __init__(self, codes: Indices, scores: Reals) -> None:
        totals = one_hot(codes) @ scores.reshape(-1, scores.shape[2])
        best = totals.max(axis=1, keepdims=True)
        self._log_scale = float(best.sum())
        self._likelihoods = np.exp(totals - best)
        # As on a board, silence is whichever of its kinds fits best.
        self._silence = np.arange(len(codes)), totals[:, :SILENCES].argmax(axis=1)
        self._likelihoods[:, 0] = self._likelihoods[self._silence]

    def forward_backward(self, hmm: Hmm) -> tuple[float, Reals]:
        """The log likelihood, and each senone's posterior in each step."""
        log_likelihood, posteriors = forward_backward(hmm, self._likelihoods)
        silent = posteriors[:, 0].copy()
        posteriors[:, 0] = 0
        posteriors[self._silence] = silent
        return log_likelihood + self._log_scale, posteriors


def expect(examples: Sequence[Example], scores: Reals) -> tuple[float, Reals]:
    """The examples' log likelihood, and the expected counts, in the shape of `scores`."""
    total, counts = 0.0, np.zeros_like(scores)
    for example in examples:
        log_likelihood, posteriors = Emissions(example.codes, scores).forward_backward(example.hmm)
        if np.isfinite(log_likelihood):  # else it is too short for its words
            total += log_likelihood
            counts += accumulate(example.codes, posteriors)
    return total, counts


def maximise(counts: Reals) -> Reals:
    """The probabilities that make the counts likeliest. With no counts, they are uniform."""
    counts = counts + 1e-12
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def smooth(probabilities: Reals, smoothing: Reals) -> Reals:
    blurred = smoothing.swapaxes(1, 2) @ probabilities
    return np.asarray(blurred * (1 - _FLOOR) + _FLOOR / ENTRIES)


def to_scores(probabilities: Reals, biases: Reals | float = 0.0) -> Reals:
    return np.asarray(_ACOUSTIC_SCALE / len(probabilities) * (np.log(probabilities) + biases))


def from_scores(scores: Reals) -> tuple[Reals, Reals]:
    """The probabilities, and the biases that discriminative training left beside them."""
    logs = scores * len(scores) / _ACOUSTIC_SCALE
    biases = logsumexp(logs, axis=1, keepdims=True)
    return np.exp(logs - biases), biases
