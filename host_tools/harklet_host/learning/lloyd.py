"""Vector quantisation by Lloyd's algorithm."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.arrays import Indices

_MOST_POINTS = 6000
_ROUNDS = 10


def nearest(points: NDArray[Any], centres: NDArray[Any]) -> Indices:
    """The first of equals wins. Exact for bytes, as on a board."""
    points, centres = points.astype(np.float32), centres.astype(np.float32)
    return np.asarray(np.argmin(np.sum(centres**2, axis=1) - 2 * points @ centres.T, axis=1))


def recentre(points: NDArray[Any], centres: NDArray[Any], inertia: float) -> NDArray[np.float64]:
    """One round of Lloyd's algorithm, in which each old centre counts as `inertia` points."""
    cells, size = nearest(points, centres), len(centres)
    sums = np.stack([np.bincount(cells, column, size) for column in points.T], axis=1)
    counts = np.bincount(cells, minlength=size)[:, None]
    return np.asarray((sums + inertia * centres) / (counts + inertia))


def lloyd(points: NDArray[Any], size: int) -> NDArray[np.float64]:
    rng = np.random.default_rng(0)
    points = points[rng.permutation(len(points))[:_MOST_POINTS]].astype(np.float64)
    centres = np.resize(points, (size, points.shape[1]))
    for _ in range(_ROUNDS):
        centres = recentre(points, centres, inertia=1e-6)
    return centres
