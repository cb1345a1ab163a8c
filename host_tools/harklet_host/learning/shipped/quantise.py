"""Turns a trained network into integers, and lets it be tuned through that arithmetic."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from harklet.table.graph_format import NAT
from harklet_host.learning.shipped import rounding
from harklet_host.learning.shipped.block import run_block
from harklet_host.learning.shipped.net import INPUT_SCALE, MEAN_ACTIVATION, Layer, Net
from harklet_host.model import network
from harklet_host.model.network import MAX_ACTIVATION, SCORE_WEIGHT

_STREAM_PEAK = 8000  # a quarter of 16 bits
_NARROW_SPREAD = 24
_SCORE_UNIT = NAT * SCORE_WEIGHT
_ROUNDS = 24
_SETTLING = 0.85  # the share of the batches in which some weights are still free


def _through(value: Tensor, rounded: Tensor) -> Tensor:
    """`rounded`, with the slope of `value`."""
    return value + (rounded - value).detach()


class _Dense(nn.Module):
    """A float layer seen in integer units: `gain` times its weights, `unit` times its bias.

    The columns that are `settled` keep their `codes`, and the others are still free.
    """

    codebook: Tensor
    order: Tensor
    scales: Tensor
    codes: Tensor
    settled: Tensor

    @torch.no_grad()
    def __init__(
        self,
        layer: Layer | nn.Linear,
        inputs: Tensor,
        slopes: Tensor,
        codebook: Tensor,
        gain: float,
        unit: float,
    ) -> None:
        super().__init__()
        self.layer, self.gain, self.unit = layer, gain, unit
        # Those that matter most go first, while there are others to make up for them.
        order = (inputs.var(0) * layer.weight.square().mean(0)).argsort(descending=True)
        spread = rounding.spread_of(inputs[:, order].numpy())
        scales = rounding.row_scales(layer.weight[:, order].numpy(), codebook.numpy(), spread)
        self._harms = rounding.spread_of(slopes.numpy() * scales.T / np.mean(scales))
        self.register_buffer("codebook", codebook)
        self.register_buffer("order", order)
        self.register_buffer("scales", torch.from_numpy(scales))
        self.register_buffer("codes", torch.zeros_like(layer.weight))
        self.register_buffer("settled", torch.zeros(len(order), dtype=torch.bool))
        self.log_stretch = nn.Parameter(torch.zeros_like(self.scales))

    @torch.no_grad()
    def settle(self, inputs: Tensor, share: float) -> None:
        """Round more columns, up to that share of them all."""
        done = int(self.settled.sum())
        free, count = self.order[done:], round(share * len(self.order)) - done
        if count > 0:
            old = self.layer.weight[:, free] / self.scales
            spread = rounding.spread_of(inputs.numpy())[np.ix_(free.numpy(), free.numpy())]
            codebook = self.codebook.numpy()
            new = torch.from_numpy(
                rounding.round_columns(old.numpy(), codebook, spread, count, self._harms)
            )
            self.codes[:, free], self.layer.weight[:, free] = new, new * self.scales
            self.settled[free[:count]] = True
            change = (old - new) * self.scales * self.log_stretch.exp()
            self.layer.bias.add_(change @ inputs[:, free].mean(0))

    def _whole_scales(self) -> tuple[Tensor, int]:
        scales = self.scales * self.log_stretch.exp() * self.gain
        shift = int(np.floor(np.log2(255 / float(scales.detach().max()))))
        return _through(scales * 2.0**shift, (scales * 2.0**shift).round()), shift

    def forward(self) -> tuple[Tensor, Tensor]:
        scales, shift = self._whole_scales()
        codes = self.codes.where(self.settled, self.layer.weight / self.scales)
        return codes * (scales / 2.0**shift), self.layer.bias * self.unit

    @torch.no_grad()
    def integers(self, less: Tensor | float = 0.0) -> network.Dense:
        scales, shift = self._whole_scales()
        biases = ((self.layer.bias - less) * self.unit + 0.5).round()  # as `>>` rounds down
        return network.Dense(
            rounding.nearest(self.codes.numpy(), self.codebook.numpy()),
            scales[:, 0].round().byte().numpy(),
            biases.short().numpy(),
            shift,
        )


@torch.enable_grad()
def _slopes(net: Net, features: Tensor) -> list[Tensor]:
    """At each dense layer's output, of the cross-entropy to senones that `net` itself draws."""
    stages = net.stages(features)
    logits = net.last(stages[-1]).flatten(0, 1)
    drawn = logits.detach().softmax(1).multinomial(1, generator=torch.Generator().manual_seed(0))
    loss = cross_entropy(logits, drawn[:, 0], reduction="sum")
    return [slopes.flatten(0, -2) for slopes in torch.autograd.grad(loss, [*stages, logits])]


def _filter_parts(layer: Layer, stream_unit: float, unit: float) -> tuple[Tensor, Tensor, Tensor]:
    taps = layer.taps * (unit / stream_unit)
    shifts = (127 / (taps.detach().abs().amax(0) + 1e-9)).log2().floor().clamp(0, 24)
    taps, bias = taps * 2**shifts, layer.tap_bias * unit
    return _through(taps, taps.round()), shifts, _through(bias, bias.floor() + 0.5)


class Quantised(nn.Module):
    """`net` as the firmware computes it. `features` are typical inputs, to size the units by.

    Its weights are rounded a few columns at a time, over most of `batches` passes, so that
    tuning the rest can make up for them.
    """

    passes: Tensor

    @torch.no_grad()
    def __init__(self, net: Net, features: Tensor, batches: int) -> None:
        super().__init__()
        self.net, self._features = net, features
        self._round_passes = max(int(batches * _SETTLING) // _ROUNDS, 1)
        self.register_buffer("passes", torch.tensor(0))
        net.last.weight -= net.last.weight.mean(0)  # what all senones share tells nothing
        *streams, narrow = net.stages(features)
        self.stream_unit = _STREAM_PEAK / max(float(stream.abs().max()) for stream in streams)
        narrow_unit = _NARROW_SPREAD / float(narrow.square().mean().sqrt())
        typical = self._inputs(streams, narrow)
        self.filter_units = [
            MEAN_ACTIVATION / float(active[active > 0].mean()) for active in typical[1:-1]
        ]
        layers: list[Layer | nn.Linear] = [net.first, *net.layers, net.last]
        weights = [layer.weight.detach().numpy() for layer in net.layers]
        codebook = torch.from_numpy(rounding.lloyd(weights))
        self._units = [1 / INPUT_SCALE, *self.filter_units, narrow_unit]
        outputs = [self.stream_unit] * len(net.layers) + [narrow_unit, _SCORE_UNIT]
        self.denses = [
            _Dense(layer, inputs, slopes, codebook, out / into, out)
            for layer, inputs, slopes, into, out in zip(
                layers, typical, _slopes(net, features), self._units, outputs, strict=True
            )
        ]
        self._registered = nn.ModuleList(self.denses)

    def _inputs(self, streams: list[Tensor], narrow: Tensor) -> list[Tensor]:
        """Of each dense layer, in the float network's units."""
        activations = map(Layer.activations, self.net.layers, streams)
        inputs = self._features * INPUT_SCALE, *activations, narrow
        return [values.flatten(0, 1) for values in inputs]

    @torch.no_grad()
    def _settle(self, share: float) -> None:
        *streams, narrow = self._stages(self._features)
        streams = [stream / self.stream_unit for stream in streams]
        inputs = self._inputs(streams, narrow / self._units[-1])
        for dense, values in zip(self.denses, inputs, strict=True):
            dense.settle(values, share)

    def _stages(self, features: Tensor) -> list[Tensor]:
        values = [linear(features, *self.denses[0]())]
        for layer, unit, dense, delay in zip(
            self.net.layers,
            self.filter_units,
            self.denses[1:-1],
            [*self.net.delays, None],
            strict=True,
        ):
            taps, shifts, tap_bias = _filter_parts(layer, self.stream_unit, unit)
            filters = taps / 2**shifts, tap_bias, 2 ** -layer.halvings().detach().round()
            values.append(run_block(values[-1], *filters, *dense(), delay, MAX_ACTIVATION, True))
        return values

    def forward(self, features: Tensor) -> Tensor:
        rounds, within = divmod(int(self.passes), self._round_passes)
        if not within and rounds < _ROUNDS:
            self._settle((rounds + 1) / _ROUNDS)
        self.passes += 1
        narrow = self._stages(features)[-1].clamp(-127, 127)
        return linear(_through(narrow, narrow.round()), *self.denses[-1]()) / _SCORE_UNIT

    @torch.no_grad()
    def integers(self) -> network.Network:
        self._settle(1)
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
                layer.halvings().round().byte().numpy(),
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
