"""A block's passes over memory, fused by hand: torch's own make training three times slower.

Matrix products are in bfloat16, which numba sees as the top halves of 32-bit floats.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from harklet_host.acoustics.network import MAX_ACTIVATION, TAPS
from harklet_host.training.features import Floats

Halves = NDArray[np.uint16]
_ZERO = np.float32(0)
_FULL = np.uint16(np.float32(MAX_ACTIVATION).view(np.uint32) >> 16)  # a clamped activation
_kernel = numba.njit(cache=True, fastmath=True, error_model="numpy")


@numba.njit(inline="always")
def _narrow(value: Any) -> Any:
    return np.uint16((np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> np.uint32(16))


@numba.njit(inline="always")
def _widen(half: Any) -> Any:
    return np.uint32(np.uint32(half) << np.uint32(16)).view(np.float32)


@_kernel
def _filter(stream: Floats, taps: Floats, bias: Floats, whole: bool, out: Halves) -> None:
    chunks, steps, channels = stream.shape
    before = np.zeros(channels, np.float32)
    total = np.empty(channels, np.float32)
    for n in range(chunks):
        for t in range(steps):
            total[:] = _ZERO
            for k in range(TAPS):
                row, tap = stream[n, t + k + 1 - TAPS] if t + k + 1 >= TAPS else before, taps[k]
                for c in range(channels):
                    total[c] += row[c] * tap[c]
            into = out[n, t]
            if whole:
                for c in range(channels):
                    rounded = np.floor(total[c] + bias[c] + np.float32(0.5))
                    into[c] = _narrow(min(max(rounded, _ZERO), np.float32(MAX_ACTIVATION)))
            else:
                for c in range(channels):
                    into[c] = _narrow(max(total[c] + bias[c], _ZERO))


@_kernel
def _unfilter(
    stream: Floats, taps: Floats, out: Halves, slope: Halves, to_stream: Floats
) -> tuple[Floats, Floats]:
    chunks, steps, channels = stream.shape
    to_taps, to_bias = np.zeros_like(taps), np.zeros(channels, np.float32)
    live = np.empty(channels, np.float32)
    for n in range(chunks):
        for t in range(steps):
            active, given = out[n, t], slope[n, t]
            for c in range(channels):
                live[c] = _widen(given[c]) * np.float32((active[c] != 0) & (active[c] != _FULL))
                to_bias[c] += live[c]
            for k in range(max(TAPS - 1 - t, 0), TAPS):
                row, back = stream[n, t + k + 1 - TAPS], to_stream[n, t + k + 1 - TAPS]
                tap, to_tap = taps[k], to_taps[k]
                for c in range(channels):
                    back[c] += live[c] * tap[c]
                    to_tap[c] += live[c] * row[c]
    return to_taps, to_bias


@_kernel
def _add(stream: Floats, update: Halves, bias: Floats, delay: int) -> Floats:
    out = np.empty_like(stream)
    before = np.zeros(stream.shape[2], np.float32)
    for n in range(stream.shape[0]):
        for t in range(stream.shape[1]):
            row, change, into = (
                stream[n, t - delay] if t >= delay else before,
                update[n, t],
                out[n, t],
            )
            for c in range(len(row)):
                into[c] = row[c] + _widen(change[c]) + bias[c]
    return out


@_kernel
def _unadd(slope: Floats, delay: int, to_update: Halves) -> tuple[Floats, Floats]:
    to_stream, to_bias = np.empty_like(slope), np.zeros(slope.shape[2], np.float32)
    for n in range(slope.shape[0]):
        for t in range(slope.shape[1]):
            given, change, back = slope[n, t], to_update[n, t], to_stream[n, t - delay]
            passes = np.float32(t >= delay)
            for c in range(len(given)):
                change[c] = _narrow(given[c])
                to_bias[c] += given[c]
                back[c] = given[c] * passes
    return to_stream, to_bias


def _floats(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


def _halves(tensor: Tensor) -> Halves:
    return tensor.view(torch.uint16).numpy()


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
        active = torch.empty(stream.shape, dtype=torch.bfloat16)
        _filter(_floats(stream), _floats(taps), _floats(tap_bias), whole, _halves(active))
        weight = weight.bfloat16()
        update = active @ weight.T
        saved.values = stream, taps, active, weight, update, delay
        if delay is None:
            return update + bias
        return torch.from_numpy(_add(_floats(stream), _halves(update), _floats(bias), delay))

    @staticmethod
    def backward(saved: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        stream, taps, active, weight, update, delay = saved.values
        if delay is None:
            update = slopes[0].bfloat16()
            to_stream, to_bias = np.zeros(stream.shape, np.float32), _floats(slopes[0].sum((0, 1)))
        else:
            to_stream, to_bias = _unadd(_floats(slopes[0]), delay, _halves(update))
        to_weight = update.flatten(0, 1).T @ active.flatten(0, 1)
        to_taps, to_tap_bias = _unfilter(
            _floats(stream), _floats(taps), _halves(active), _halves(update @ weight), to_stream
        )
        to_inputs = map(torch.from_numpy, (to_stream, to_taps, to_tap_bias))
        return *to_inputs, to_weight.float(), torch.from_numpy(to_bias), None, None


run_block: Callable[..., Tensor] = Block.apply
