"""The Muon optimiser in 32-bit floats. torch's works in bfloat16, which most processors lack."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ROUNDS = 5
_POLYNOMIAL = 3.4445, -4.7750, 2.0315  # of a singular value, which it drives to about 1
_ADAM_SIZE = 0.2  # of a typical step of AdamW, so that both take the same rate


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["decay"])
            matrix.sub_(direction, alpha=group["lr"] * _ADAM_SIZE * max(matrix.shape) ** 0.5)
