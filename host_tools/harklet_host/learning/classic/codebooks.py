"""A codebook for each stream."""

import numpy as np
from numpy.typing import NDArray

from harklet.kernels.classic import ENTRIES
from harklet_host.learning.classic.cepstra import Vectors
from harklet_host.learning.classic.hmm import Indices, Reals
from harklet_host.learning.lloyd import lloyd, nearest, recentre

Codebooks = NDArray[np.uint8]  # (streams, ENTRIES, 2)

_KERNEL_WIDTH = 0.3  # as a share of the squared distance to an entry's neighbours


def learn(vectors: Vectors, streams: int) -> Codebooks:
    return np.rint([lloyd(vectors[:, n], ENTRIES) for n in range(streams)]).astype(np.uint8)


def move(codebooks: Codebooks, vectors: Vectors, old_steps: float) -> Codebooks:
    """Towards new vectors, against the weight of that many old ones."""
    pairs = zip(vectors.swapaxes(0, 1), codebooks.astype(np.float64), strict=False)
    return np.rint([recentre(*pair, old_steps / ENTRIES) for pair in pairs]).astype(np.uint8)


def quantise(vectors: Vectors, codebooks: Codebooks) -> Indices:
    """(steps, streams)"""
    return np.stack([nearest(vectors[:, n], book) for n, book in enumerate(codebooks)], axis=1)


def smoothing_matrices(codebooks: Codebooks) -> Reals:
    """(streams, ENTRIES, ENTRIES): Parzen smoothing of counts, as a few takes leave gaps."""
    entries = codebooks.astype(np.float64)
    distances = np.sum((entries[:, :, None] - entries[:, None]) ** 2, axis=3)
    spacing = np.sort(distances, axis=2)[:, :, 1:3].mean(axis=2, keepdims=True) + 1
    closeness = np.exp(-distances / (_KERNEL_WIDTH * spacing))
    return np.asarray(closeness / closeness.sum(axis=2, keepdims=True))
