"""Turns a trained network into integers, and lets it be tuned through that arithmetic."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from harklet.nodes import NAT
from harklet_host.acoustics import network
from harklet_host.acoustics.network import CODEBOOK_SIZE, MAX_CODE
from harklet_host.training.block import run_block
from harklet_host.training.net import INPUT_SCALE, SCORE_WEIGHT, Layer, Net

_STREAM_PEAK = 8000  # a quarter of 16 bits
_MEAN_ACTIVATION = 12  # of those above zero. Larger ones cost the board more partial sums
_NARROW_SPREAD = 24
_SCORE_UNIT = NAT * SCORE_WEIGHT
_REACH = MAX_CODE + 3
_LLOYD_ROUNDS = 25


def _through(value: Tensor, rounded: Tensor) -> Tensor:
    """`rounded`, with the slope of `value`."""
    return value + (rounded - value).detach()


def _nearest(values: Tensor, codebook: Tensor) -> Tensor:
    return torch.bucketize(values, (codebook[1:] + codebook[:-1]) / 2)


def _row_scales(weight: Tensor, codebook: Tensor) -> Tensor:
    """For each row, the scale at which the codebook fits it best."""
    typical = weight.square().mean(1, keepdim=True).sqrt() / codebook.abs().mean() + 1e-9
    tried = typical * torch.linspace(0.8, 3.2, 49)[:, None, None]
    errors = (codebook[_nearest(weight / tried, codebook)] * tried - weight).square().sum(-1, True)
    return tried.gather(0, errors.argmin(0, keepdim=True))[0]


def lloyd(weights: list[Tensor]) -> Tensor:
    """One codebook for every layer, since rows look alike once each has its own scale."""
    codebook = torch.linspace(-MAX_CODE, MAX_CODE, CODEBOOK_SIZE)
    for _ in range(3):
        values = torch.cat([(weight / _row_scales(weight, codebook)).ravel() for weight in weights])
        for _ in range(_LLOYD_ROUNDS):
            cells = _nearest(values, codebook)
            codebook = codebook.scatter_reduce(0, cells, values, "mean", include_self=False)
        codebook = codebook * MAX_CODE / codebook.abs().max()
    return codebook.round()


class _Dense(nn.Module):
    """A float layer seen in integer units: `gain` times its weights, `unit` times its bias."""

    codebook: Tensor
    scales: Tensor

    def __init__(
        self, layer: Layer | nn.Linear, codebook: Tensor, gain: float, unit: float
    ) -> None:
        super().__init__()
        self.layer, self.gain, self.unit = layer, gain, unit
        self.register_buffer("codebook", codebook)
        self.register_buffer("scales", _row_scales(layer.weight.detach(), codebook))
        self.log_stretch = nn.Parameter(torch.zeros_like(self.scales))

    def _parts(self) -> tuple[Tensor, Tensor, Tensor, int]:
        codes = self.layer.weight / self.scales
        scales = self.scales * self.log_stretch.exp() * self.gain
        shift = int(np.floor(np.log2(255 / float(scales.detach().max()))))
        return codes, _nearest(codes.detach(), self.codebook), scales * 2.0**shift, shift

    def forward(self) -> tuple[Tensor, Tensor]:
        with torch.no_grad():  # a weight far past the codebook's ends would never come back
            self.layer.weight.clamp_(-_REACH * self.scales, _REACH * self.scales)
        codes, indices, scales, shift = self._parts()
        weight = _through(codes, self.codebook[indices]) * _through(scales, scales.round())
        return weight / 2.0**shift, self.layer.bias * self.unit

    @torch.no_grad()
    def integers(self, less: Tensor | float = 0.0) -> network.Dense:
        _, indices, scales, shift = self._parts()
        biases = ((self.layer.bias - less) * self.unit + 0.5).round()  # as `>>` rounds down
        return network.Dense(
            indices.byte().numpy(),
            scales[:, 0].round().byte().numpy(),
            biases.short().numpy(),
            shift,
        )


def _filter_parts(layer: Layer, stream_unit: float, unit: float) -> tuple[Tensor, Tensor, Tensor]:
    taps = layer.taps * (unit / stream_unit)
    shifts = (127 / (taps.detach().abs().amax(0) + 1e-9)).log2().floor().clamp(0, 24)
    taps, bias = taps * 2**shifts, layer.tap_bias * unit
    return _through(taps, taps.round()), shifts, _through(bias, bias.floor() + 0.5)


class Quantised(nn.Module):
    """`net` as the firmware computes it. `features` are typical inputs, to size the units by."""

    def __init__(self, net: Net, features: Tensor) -> None:
        super().__init__()
        self.net = net
        with torch.no_grad():
            net.last.weight -= net.last.weight.mean(0)  # what all senones share tells nothing
            *streams, narrow = net.stages(features)
            units = [_STREAM_PEAK / max(float(stream.abs().max()) for stream in streams)]
            units.append(_NARROW_SPREAD / float(narrow.square().mean().sqrt()))
            for layer, stream in zip(net.layers, streams, strict=True):
                active = (stream.unfold(1, network.TAPS, 1) * layer.taps.T).sum(-1) + layer.tap_bias
                units.append(_MEAN_ACTIVATION / float(active[active > 0].mean()))
            layers: list[Layer | nn.Linear] = [net.first, *net.layers, net.last]
            codebook = lloyd([layer.weight for layer in layers])
        self.stream_unit, narrow_unit, *self.filter_units = units
        inputs = [1 / INPUT_SCALE, *self.filter_units, narrow_unit]
        outputs = [self.stream_unit] * len(net.layers) + [narrow_unit, _SCORE_UNIT]
        self.denses = [
            _Dense(layer, codebook, out / into, out)
            for layer, into, out in zip(layers, inputs, outputs, strict=True)
        ]
        self._registered = nn.ModuleList(self.denses)

    def forward(self, features: Tensor) -> Tensor:
        values = linear(features, *self.denses[0]())
        for layer, unit, dense, delay in zip(
            self.net.layers,
            self.filter_units,
            self.denses[1:-1],
            [*self.net.delays, None],
            strict=True,
        ):
            taps, shifts, tap_bias = _filter_parts(layer, self.stream_unit, unit)
            values = run_block(values, taps / 2**shifts, tap_bias, *dense(), delay, True)
        values = values.clamp(-127, 127)
        return linear(_through(values, values.round()), *self.denses[-1]()) / _SCORE_UNIT

    @torch.no_grad()
    def integers(self) -> network.Network:
        blocks = []
        for layer, unit, dense, delay in zip(
            self.net.layers,
            self.filter_units,
            self.denses[1:-1],
            [*self.net.delays, 0],
            strict=True,
        ):
            taps, shifts, bias = _filter_parts(layer, self.stream_unit, unit)
            whole = network.Filter(
                taps.round().char().numpy(),
                shifts.byte().numpy(),
                (bias + 0.5).round().short().numpy(),
            )
            blocks.append(network.Block(whole, dense.integers(), delay))
        first, last = self.denses[0], self.denses[-1]
        return network.Network(
            first.codebook.char().numpy(),
            first.integers(),
            blocks[:-1],
            blocks[-1],
            last.integers(self.net.handicaps()),
        )
