"""Vector quantisation: Lloyd's algorithm, and a codebook for each stream."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harklet.kernels.classic import ENTRIES
from harklet_host.learning.classic.cepstra import Vectors
from harklet_host.learning.classic.hmm import Indices, Reals

Codebooks = NDArray[np.uint8]  # (streams, ENTRIES, 2)

_MOST_POINTS = 6000
_ROUNDS = 10
_BLUR = 0.3  # as a share of the squared distance to an entry's neighbours


def nearest(points: NDArray[Any], centres: NDArray[Any]) -> Indices:
    """The first of equals wins. Exact for bytes, as on a board."""
    points, centres = points.astype(np.float32), centres.astype(np.float32)
    return np.asarray(np.argmin(np.sum(centres**2, axis=1) - 2 * points @ centres.T, axis=1))


def recentre(points: NDArray[Any], centres: NDArray[Any], inertia: float) -> Reals:
    """One round of Lloyd's algorithm, in which each old centre counts as `inertia` points."""
    cells, size = nearest(points, centres), len(centres)
    sums = np.stack([np.bincount(cells, column, size) for column in points.T], axis=1)
    counts = np.bincount(cells, minlength=size)[:, None]
    return np.asarray((sums + inertia * centres) / (counts + inertia))


def lloyd(points: NDArray[Any], size: int) -> Reals:
    rng = np.random.default_rng(0)
    points = points[rng.permutation(len(points))[:_MOST_POINTS]].astype(np.float64)
    centres = np.resize(points, (size, points.shape[1]))
    for _ in range(_ROUNDS):
        centres = recentre(points, centres, inertia=1e-6)
    return centres


def learn(vectors: Vectors, streams: int) -> Codebooks:
    return np.rint([lloyd(vectors[:, n], ENTRIES) for n in range(streams)]).astype(np.uint8)


def move(codebooks: Codebooks, vectors: Vectors, old_steps: float) -> Codebooks:
    """Towards new vectors, against the weight of that many old ones."""
    pairs = zip(vectors.swapaxes(0, 1), codebooks.astype(np.float64), strict=False)
    return np.rint([recentre(*pair, old_steps / ENTRIES) for pair in pairs]).astype(np.uint8)


def quantise(vectors: Vectors, codebooks: Codebooks) -> Indices:
    """(steps, streams)"""
    return np.stack([nearest(vectors[:, n], book) for n, book in enumerate(codebooks)], axis=1)


def neighbourhoods(codebooks: Codebooks) -> Reals:
    """(streams, ENTRIES, ENTRIES): how to share out an entry's count, as a few takes leave gaps."""
    entries = codebooks.astype(np.float64)
    distances = np.sum((entries[:, :, None] - entries[:, None]) ** 2, axis=3)
    spacing = np.sort(distances, axis=2)[:, :, 1:3].mean(axis=2, keepdims=True) + 1
    closeness = np.exp(-distances / (_BLUR * spacing))
    return np.asarray(closeness / closeness.sum(axis=2, keepdims=True))
