"""Rounds weights to a codebook so that a layer's outputs, not its weights, change least."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.shipped.features import Floats
from harklet_host.model.network import CODEBOOK_SIZE, MAX_CODE

Spread = NDArray[np.float64]  # the covariance of a layer's inputs, or of slopes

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


def _amends(spread: Spread) -> Floats:
    """Row n: by how much each later value best moves, when value n is made to move by one."""
    factor = np.linalg.cholesky(np.linalg.inv(spread)).T
    return np.asarray(factor / factor.diagonal()[:, None], np.float32)


def round_columns(
    codes: Floats, codebook: Floats, spread: Spread, count: int, harms: Spread | None = None
) -> Floats:
    """Round the first `count` columns in turn. The later ones make up for each, as they can.

    So do a column's later rows, given `harms`: the spread of the loss's slopes at the rows.
    """

    def each_alone(values: Floats) -> Floats:
        return codebook[nearest(values, codebook)]

    if harms is None:
        return _in_turn(codes, _amends(spread), count, each_alone)
    order = np.argsort(-harms.diagonal())
    row_amends = _amends(harms[np.ix_(order, order)])

    def row_by_row(column: Floats) -> Floats:
        rounded = np.empty_like(column)
        rounded[order] = _in_turn(column[None, order], row_amends, len(order), each_alone)[0]
        return rounded

    return _in_turn(codes, _amends(spread), count, row_by_row)


def _in_turn(
    codes: Floats, amends: Floats, count: int, round_column: Callable[[Floats], Floats]
) -> Floats:
    codes = codes.copy()
    for column in range(count):
        rounded = round_column(codes[:, column])
        codes[:, column:] -= np.outer(codes[:, column] - rounded, amends[column, column:])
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
