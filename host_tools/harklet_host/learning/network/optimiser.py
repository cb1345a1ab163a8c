"""Muon for the matrices, where it gets much further than Adam does; Adam for the rest."""

from typing import Any

import numpy as np

from harklet_host.learning.arrays import Floats
from harklet_host.learning.network.passes import Weights

_MOMENTUM = 0.95
_ROUNDS = 5  # of Newton-Schulz
_POLYNOMIAL = 3.4445, -4.7750, 2.0315  # of a singular value, which it drives to about 1
_ADAM_SIZE = 0.2  # of a typical step of Adam, so that both take the same rate
_ADAM_BETAS = 0.9, 0.98
_LONGEST_GRADIENT = 2.0


def _orthogonalised(matrix: Floats) -> Floats:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T.copy()).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-7))
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T.copy()
        factor = (quintic * gram) @ gram + cubic * gram
        factor.ravel()[:: len(gram) + 1] += linear
        matrix = factor @ matrix
    return matrix


class Optimiser:
    """Moves `parameters` in place. Without `muon`, Adam moves them all, and none decays."""

    def __init__(self, parameters: Weights, decay: float, muon: bool = True) -> None:
        self._parameters, self._decay, self._muon = parameters, decay, muon
        self._moments = {
            key: np.zeros((2, *values.shape), np.float32) for key, values in parameters.items()
        }

    def arrays(self) -> dict[str, Any]:
        return {f"moments-{kind}-{layer}": own for (kind, layer), own in self._moments.items()}

    def step(self, gradients: Weights, rate: float, number: int) -> None:
        """`number` counts the steps, from 1."""
        length = sum(float(np.vdot(own, own)) for own in gradients.values()) ** 0.5
        if not np.isfinite(length):
            raise FloatingPointError("the gradient is not finite")
        clipping = min(_LONGEST_GRADIENT / (length + 1e-6), 1)
        for key, gradient in gradients.items():
            values, (mean, square) = self._parameters[key], self._moments[key]
            gradient *= clipping
            if self._muon and key[0] == "weight":
                mean += (1 - _MOMENTUM) * (gradient - mean)
                direction = _orthogonalised(gradient + _MOMENTUM * (mean - gradient))
                values *= 1 - rate * self._decay
                values -= rate * _ADAM_SIZE * max(values.shape) ** 0.5 * direction
            else:
                first, second = ((1 - beta) / (1 - beta**number) for beta in _ADAM_BETAS)
                mean += first * (gradient - mean)
                square += second * (gradient * gradient - square)
                values -= rate * mean / (np.sqrt(square) + 1e-8)
