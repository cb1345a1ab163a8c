"""A block, one chunk at a time so that it stays in the cache: torch's own passes are far slower."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from harklet_host.acoustics.network import MAX_ACTIVATION, TAPS
from harklet_host.training.features import Floats

_ZERO, _HALF, _FULL = np.float32(0), np.float32(0.5), np.float32(MAX_ACTIVATION)
_PAST = TAPS - 1
_kernel: Callable[[Any], Any] = numba.njit(cache=True, fastmath=True, error_model="numpy")


@_kernel
def _copy(source: Floats, into: Floats) -> None:
    for at in range(len(source)):
        into[at] = source[at]


@_kernel
def _forward(
    stream: Floats, taps: Floats, weight: Floats, bias: Floats, delay: int, whole: bool
) -> tuple[Floats, Floats]:
    """`taps` ends with their bias. Returns the activations and the output."""
    chunks, steps, channels = stream.shape
    active, out = np.empty_like(stream), np.empty((chunks, steps, len(weight)), np.float32)
    past = np.zeros((_PAST + steps, channels), np.float32)
    for n in range(chunks):
        _copy(stream[n].reshape(-1), past[_PAST:].reshape(-1))
        for t in range(steps):
            into = active[n, t]
            for c in range(channels):
                total = taps[TAPS, c]
                for k in range(TAPS):
                    total += past[t + k, c] * taps[k, c]
                into[c] = max(min(np.floor(total + _HALF), _FULL) if whole else total, _ZERO)
        np.dot(active[n], weight.T, out[n])
        for t in range(steps):
            into, row = out[n, t], past[t + _PAST - max(delay, 0)]
            for c in range(len(bias)):
                into[c] += bias[c] + (row[c] if delay >= 0 else _ZERO)
    return active, out


@_kernel
def _backward(
    stream: Floats, taps: Floats, weight: Floats, active: Floats, slope: Floats, delay: int
) -> tuple[Floats, Floats, Floats, Floats]:
    chunks, steps, channels = stream.shape
    to_stream, to_taps = np.empty_like(stream), np.zeros_like(taps)
    to_weight, to_bias = np.zeros_like(weight), np.zeros(len(weight), np.float32)
    live = np.zeros((steps + _PAST, channels), np.float32)
    for n in range(chunks):
        to_weight += np.dot(slope[n].T, active[n])
        np.dot(slope[n], weight, live[:steps])
        for t in range(steps):
            given, row, passed = slope[n, t], live[t], active[n, t]
            for c in range(len(given)):
                to_bias[c] += given[c]
            for c in range(channels):
                row[c] *= np.float32((passed[c] != _ZERO) & (passed[c] != _FULL))
                to_taps[TAPS, c] += row[c]
        for t in range(steps):
            back, heard = to_stream[n, t], stream[n, t]
            for c in range(channels):
                total = _ZERO
                for k in range(TAPS):
                    total += live[t + _PAST - k, c] * taps[k, c]
                back[c] = total
            for k in range(TAPS):
                row, to_tap = live[t + _PAST - k], to_taps[k]
                for c in range(channels):
                    to_tap[c] += row[c] * heard[c]
            if delay >= 0 and t + delay < steps:
                given = slope[n, t + delay]
                for c in range(channels):
                    back[c] += given[c]
    return to_stream, to_taps, to_weight, to_bias


def _floats(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


class Block(torch.autograd.Function):
    """Filter, rectify and multiply; then add to the stream, unless `delay` is None."""

    @staticmethod
    def forward(
        saved: Any,
        stream: Tensor,
        taps: Tensor,
        tap_bias: Tensor,
        weight: Tensor,
        bias: Tensor,
        delay: int | None,
        whole: bool,
    ) -> Tensor:
        inputs = _floats(stream), _floats(torch.vstack([taps, tap_bias])), _floats(weight)
        steps = -1 if delay is None else delay
        active, out = _forward(*inputs, _floats(bias), steps, whole)
        saved.values = inputs, active, steps
        return torch.from_numpy(out)

    @staticmethod
    def backward(saved: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        inputs, active, steps = saved.values
        to_inputs = _backward(*inputs, active, _floats(slopes[0]), steps)
        to_stream, to_taps, to_weight, to_bias = map(torch.from_numpy, to_inputs)
        return to_stream, to_taps[:TAPS], to_taps[TAPS], to_weight, to_bias, None, None


run_block: Callable[..., Tensor] = Block.apply
