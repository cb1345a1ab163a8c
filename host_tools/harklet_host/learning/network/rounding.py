"""Rounds weights with GPTQ-style error compensation, so that a layer's outputs change least."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from harklet_host.learning.arrays import Floats
from harklet_host.learning.lloyd import recentre
from harklet_host.model.network import CODEBOOK_SIZE, MAX_CODE

Covariance = NDArray[np.float64]

_LLOYD_ROUNDS = 25
_DAMPING = 2e-3  # of the inputs' mean variance


def nearest(values: Floats, codebook: Floats) -> NDArray[np.uint8]:
    """Indices of a codebook that is in rising order."""
    return np.searchsorted((codebook[1:] + codebook[:-1]) / 2, values).astype(np.uint8)


def codebook_for(weights: list[Floats]) -> Floats:
    """One for every layer, since rows look alike once each has its own scale."""
    values = np.concatenate([(weight / weight.std(1, keepdims=True)).ravel() for weight in weights])
    centres = np.linspace(-2.5, 2.5, CODEBOOK_SIZE)[:, None]
    for _ in range(_LLOYD_ROUNDS):
        centres = recentre(values[:, None], centres, inertia=1)
    return np.asarray(np.rint(centres[:, 0] * MAX_CODE / np.abs(centres).max()), np.float32)


def covariance_of(samples: Floats) -> Covariance:
    """`samples` are (count, columns). It is damped, so that it has an inverse."""
    plain = np.cov(samples.T)
    return np.asarray(plain + (_DAMPING * plain.diagonal().mean() + 1e-9) * np.eye(len(plain)))


def _compensation(covariance: Covariance) -> Floats:
    """Row n: by how much each later value best moves, when value n is made to move by one."""
    factor = np.linalg.cholesky(np.linalg.inv(covariance)).T
    return np.asarray(factor / factor.diagonal()[:, None], np.float32)


def round_columns(
    codes: Floats,
    codebook: Floats,
    input_covariance: Covariance,
    count: int,
    output_covariance: Covariance | None = None,
) -> Floats:
    """Round the first `count` columns in turn. The later ones make up for each, as they can.

    So do a column's later rows, given the covariance of the loss's gradient at the outputs.
    """

    def each_alone(values: Floats) -> Floats:
        return codebook[nearest(values, codebook)]

    if output_covariance is None:
        return _in_turn(codes, _compensation(input_covariance), count, each_alone)
    order = np.argsort(-output_covariance.diagonal())
    among_rows = _compensation(output_covariance[np.ix_(order, order)])

    def row_by_row(column: Floats) -> Floats:
        rounded = np.empty_like(column)
        rounded[order] = _in_turn(column[None, order], among_rows, len(order), each_alone)[0]
        return rounded

    return _in_turn(codes, _compensation(input_covariance), count, row_by_row)


def _in_turn(
    codes: Floats, compensation: Floats, count: int, round_column: Callable[[Floats], Floats]
) -> Floats:
    codes = codes.copy()
    for column in range(count):
        rounded = round_column(codes[:, column])
        codes[:, column:] -= np.outer(codes[:, column] - rounded, compensation[column, column:])
        codes[:, column] = rounded
    return codes


def row_scales(weight: Floats, codebook: Floats, input_covariance: Covariance) -> Floats:
    """For each row, the scale at which `round_columns` changes its output least."""
    typical = weight.std(1, keepdims=True) / np.abs(codebook).max()
    tried = typical * np.geomspace(2, 7, 12, dtype=np.float32)[:, None, None]
    stacked = np.vstack(list(weight / tried))
    codes = round_columns(stacked, codebook, input_covariance, weight.shape[1])
    errors = codes.reshape(len(tried), *weight.shape) * tried - weight
    losses = np.sum(errors @ input_covariance * errors, axis=-1, keepdims=True)
    return np.take_along_axis(tried, losses.argmin(0)[None], 0).squeeze(0)
