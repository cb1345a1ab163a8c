"""Rounds weights to a codebook so that a layer's outputs, not its weights, change least."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.acoustics.network import CODEBOOK_SIZE, MAX_CODE
from harklet_host.training.features import Floats

Spread = NDArray[np.float64]  # the covariance of a layer's inputs

_LLOYD_ROUNDS = 25
_DAMPING = 2e-3  # of the inputs' mean variance


def nearest(values: Floats, codebook: Floats) -> NDArray[np.uint8]:
    """Indices of a codebook that is in rising order."""
    return np.searchsorted((codebook[1:] + codebook[:-1]) / 2, values).astype(np.uint8)


def lloyd(weights: list[Floats]) -> Floats:
    """One codebook for every layer, since rows look alike once each has its own scale."""
    values = np.concatenate([(weight / weight.std(1, keepdims=True)).ravel() for weight in weights])
    codebook = np.linspace(-2.5, 2.5, CODEBOOK_SIZE, dtype=np.float32)
    for _ in range(_LLOYD_ROUNDS):
        cells = nearest(values, codebook)
        counts = np.bincount(cells, minlength=CODEBOOK_SIZE) + 1
        codebook[:] = (np.bincount(cells, values, CODEBOOK_SIZE) + codebook) / counts
    return np.asarray(np.rint(codebook * MAX_CODE / np.abs(codebook).max()))


def spread_of(inputs: Floats) -> Spread:
    """`inputs` are (samples, columns). It is damped, so that it has an inverse."""
    spread = np.cov(inputs.T)
    return np.asarray(spread + (_DAMPING * spread.diagonal().mean() + 1e-9) * np.eye(len(spread)))


def round_columns(codes: Floats, codebook: Floats, spread: Spread, count: int) -> Floats:
    """Round the first `count` columns in turn. The later ones make up for each, as they can."""
    codes = codes.copy()
    amends = np.linalg.cholesky(np.linalg.inv(spread)).T.astype(np.float32)
    for column in range(count):
        rounded = codebook[nearest(codes[:, column], codebook)]
        error = (codes[:, column] - rounded) / amends[column, column]
        codes[:, column:] -= np.outer(error, amends[column, column:])
        codes[:, column] = rounded
    return codes


def row_scales(weight: Floats, codebook: Floats, spread: Spread) -> Floats:
    """For each row, the scale at which `round_columns` changes its output least."""
    typical = weight.std(1, keepdims=True) / np.abs(codebook).max()
    tried = typical * np.geomspace(2, 7, 12, dtype=np.float32)[:, None, None]
    codes = round_columns(np.vstack(list(weight / tried)), codebook, spread, len(spread))
    errors = codes.reshape(len(tried), *weight.shape) * tried - weight
    losses = np.sum(errors @ spread * errors, axis=-1, keepdims=True)
    return np.take_along_axis(tried, losses.argmin(0)[None], 0).squeeze(0)
