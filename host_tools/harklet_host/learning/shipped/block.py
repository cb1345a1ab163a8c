"""A block, one chunk at a time so that it stays in the cache: torch's own passes are far slower."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from harklet_host.learning.shipped.features import Floats
from harklet_host.model.network import TAPS

_ZERO, _HALF = np.float32(0), np.float32(0.5)
_PAST, _RATE = TAPS - 1, TAPS + 1
_kernel: Callable[[Any], Any] = numba.njit(cache=True, fastmath=True, error_model="numpy")


@_kernel
def _copy(source: Floats, into: Floats) -> None:
    for at in range(len(source)):
        into[at] = source[at]


@_kernel
def _remember(past: Floats, rates: Floats, memory: Floats) -> None:
    """`memory[t + 1]` is what the oldest tap sees in step t."""
    for t in range(len(memory) - 1):
        old, new, leaving = memory[t], memory[t + 1], past[t]
        for c in range(len(rates)):
            new[c] = old[c] + (leaving[c] - old[c]) * rates[c]


@_kernel
def _forward(
    stream: Floats,
    taps: Floats,
    weight: Floats,
    bias: Floats,
    delay: int,
    ceiling: np.float32,
    whole: bool,
) -> tuple[Floats, Floats]:
    """`taps` ends with their bias and the memory's rate. Returns the activations and the output."""
    chunks, steps, channels = stream.shape
    active, out = np.empty_like(stream), np.empty((chunks, steps, len(weight)), np.float32)
    past = np.zeros((_PAST + steps, channels), np.float32)
    memory = np.zeros((steps + 1, channels), np.float32)
    for n in range(chunks):
        _copy(stream[n].reshape(-1), past[_PAST:].reshape(-1))
        _remember(past, taps[_RATE], memory)
        for t in range(steps):
            into = active[n, t]
            for c in range(channels):
                total = taps[TAPS, c] + memory[t + 1, c] * taps[0, c]
                for k in range(1, TAPS):
                    total += past[t + k, c] * taps[k, c]
                into[c] = max(min(np.floor(total + _HALF) if whole else total, ceiling), _ZERO)
        np.dot(active[n], weight.T, out[n])
        for t in range(steps):
            into, row = out[n, t], past[t + _PAST - max(delay, 0)]
            for c in range(len(bias)):
                into[c] += bias[c] + (row[c] if delay >= 0 else _ZERO)
    return active, out


@_kernel
def _backward(
    stream: Floats,
    taps: Floats,
    weight: Floats,
    active: Floats,
    slope: Floats,
    delay: int,
    ceiling: np.float32,
) -> tuple[Floats, Floats, Floats, Floats]:
    chunks, steps, channels = stream.shape
    to_stream, to_taps = np.empty_like(stream), np.zeros_like(taps)
    to_weight, to_bias = np.zeros_like(weight), np.zeros(len(weight), np.float32)
    live = np.zeros((steps + _PAST, channels), np.float32)
    owed, memory = np.zeros_like(live), np.zeros((steps + 1, channels), np.float32)
    rates, to_rates, oldest, to_oldest = taps[_RATE], to_taps[_RATE], taps[0], to_taps[0]
    for n in range(chunks):
        to_weight += np.dot(slope[n].T, active[n])
        np.dot(slope[n], weight, live[:steps])
        for t in range(steps):
            given, row, passed = slope[n, t], live[t], active[n, t]
            for c in range(len(given)):
                to_bias[c] += given[c]
            for c in range(channels):
                row[c] *= np.float32((passed[c] != _ZERO) & (passed[c] != ceiling))
                to_taps[TAPS, c] += row[c]
        _remember(stream[n], rates, memory[_PAST:])
        for t in range(steps - 1, _PAST - 1, -1):
            row, now, later = live[t], owed[t], owed[t + 1]  # the slopes at the memory
            for c in range(channels):
                now[c] = row[c] * oldest[c] + later[c] - later[c] * rates[c]
            old, new, leaving = memory[t], memory[t + 1], stream[n, t - _PAST]
            for c in range(channels):
                to_rates[c] += now[c] * (leaving[c] - old[c])
            for c in range(channels):
                to_oldest[c] += row[c] * new[c]
        for t in range(steps):
            back, heard = to_stream[n, t], stream[n, t]
            for c in range(channels):
                total = owed[t + _PAST, c] * rates[c]
                for k in range(1, TAPS):
                    total += live[t + _PAST - k, c] * taps[k, c]
                back[c] = total
            for k in range(1, TAPS):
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
    """Filter, clamp and multiply; then add to the stream, unless `delay` is None."""

    @staticmethod
    def forward(
        saved: Any,
        stream: Tensor,
        taps: Tensor,
        tap_bias: Tensor,
        rates: Tensor,
        weight: Tensor,
        bias: Tensor,
        delay: int | None,
        ceiling: float,
        whole: bool,
    ) -> Tensor:
        filters = torch.vstack([taps, tap_bias, rates])
        inputs = _floats(stream), _floats(filters), _floats(weight)
        limits = -1 if delay is None else delay, np.float32(ceiling)
        active, out = _forward(*inputs, _floats(bias), *limits, whole)
        saved.values = inputs, active, limits
        return torch.from_numpy(out)

    @staticmethod
    def backward(saved: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        inputs, active, limits = saved.values
        to_inputs = _backward(*inputs, active, _floats(slopes[0]), *limits)
        to_stream, to_taps, to_weight, to_bias = map(torch.from_numpy, to_inputs)
        return to_stream, to_taps[:TAPS], *to_taps[TAPS:], to_weight, to_bias, None, None, None


run_block: Callable[..., Tensor] = Block.apply
