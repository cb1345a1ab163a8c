"""Maximum-likelihood training of the senones' chances of each codebook entry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from harklet.kernels.classic import ENTRIES
from harklet_host.learning.classic.hmm import Hmm, Indices, Reals, forward_backward
from harklet_host.learning.classic.scorer import SILENCES

# Streams are far from independent, so all their log chances together count as this many.
_TOTAL_WEIGHT = 4.5
_FLOOR = 0.01  # the share of each distribution that is spread evenly


@dataclass(frozen=True)
class Example:
    """`codes` is (steps, streams), and `hmm` every way to say what is said in them."""

    codes: Indices
    hmm: Hmm


def one_hot(codes: Indices) -> sparse.csr_array:
    """(steps, streams * ENTRIES), by which scores are summed and counts gathered."""
    steps, streams = codes.shape
    columns = (codes + ENTRIES * np.arange(streams)).ravel()
    rows = np.arange(0, codes.size + 1, streams)
    return sparse.csr_array((np.ones(codes.size), columns, rows), (steps, streams * ENTRIES))


def gather(codes: Indices, shares: Reals) -> Reals:
    """(streams, ENTRIES, senones): each entry's sum of the senones' shares of its steps."""
    return np.asarray(one_hot(codes).T @ shares).reshape(codes.shape[1], ENTRIES, -1)


class Evidence:
    """How well each senone fits each step of some codes."""

    def __init__(self, codes: Indices, scores: Reals) -> None:
        totals = one_hot(codes) @ scores.reshape(-1, scores.shape[2])
        best = totals.max(axis=1, keepdims=True)
        self._log_scale = float(best.sum())
        self._likelihoods = np.exp(totals - best)
        # As on a board, silence is whichever of its kinds fits best.
        self._silence = np.arange(len(codes)), totals[:, :SILENCES].argmax(axis=1)
        self._likelihoods[:, 0] = self._likelihoods[self._silence]

    def explain(self, hmm: Hmm) -> tuple[float, Reals]:
        """The log likelihood, and each senone's share of each step."""
        log_likelihood, shares = forward_backward(hmm, self._likelihoods)
        silent = shares[:, 0].copy()
        shares[:, 0] = 0
        shares[self._silence] = silent
        return log_likelihood + self._log_scale, shares


def expect(examples: Sequence[Example], scores: Reals) -> tuple[float, Reals]:
    """The examples' log likelihood, and the expected counts, in the shape of `scores`."""
    total, counts = 0.0, np.zeros_like(scores)
    for example in examples:
        log_likelihood, shares = Evidence(example.codes, scores).explain(example.hmm)
        if np.isfinite(log_likelihood):  # else it is too short for its words
            total += log_likelihood
            counts += gather(example.codes, shares)
    return total, counts


def maximise(counts: Reals) -> Reals:
    """The chances that make the counts likeliest. With no counts, they are even."""
    counts = counts + 1e-12
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def smooth(chances: Reals, neighbourhoods: Reals) -> Reals:
    blurred = neighbourhoods.swapaxes(1, 2) @ chances
    return np.asarray(blurred * (1 - _FLOOR) + _FLOOR / ENTRIES)


def to_scores(chances: Reals, biases: Reals | float = 0.0) -> Reals:
    return np.asarray(_TOTAL_WEIGHT / len(chances) * (np.log(chances) + biases))


def from_scores(scores: Reals) -> tuple[Reals, Reals]:
    """The chances, and the biases that refinement left beside them."""
    logs = scores * len(scores) / _TOTAL_WEIGHT
    biases = logsumexp(logs, axis=1, keepdims=True)
    return np.exp(logs - biases), biases
