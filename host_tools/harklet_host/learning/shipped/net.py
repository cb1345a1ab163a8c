"""The network in floating point. `acoustics.network` has its shape, and its integer form."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from harklet_host.learning.shipped.block import run_block
from harklet_host.learning.shipped.features import INPUTS, Floats
from harklet_host.learning.shipped.recipe import Shape
from harklet_host.model.network import MAX_ACTIVATION, PRIOR_WEIGHT, SILENCE_BONUS, TAPS

INPUT_SCALE = 1 / 24  # brings features near unit variance
_MOST_HALVINGS = 6  # a longer memory would not fill within a chunk
MEAN_ACTIVATION = 12  # of those above zero, in integers. Larger ones cost more partial sums
_FOLLOWING = 0.01  # of the way that a ceiling moves in a batch
_NO_CEILING = 1e30


class Layer(nn.Module):
    """A depthwise filter, and the dense layer that follows it.

    Activations meet a ceiling, as in the firmware, so that it learns only what integers hold.
    """

    ceiling: Tensor

    def __init__(self, channels: int, rows: int, delay: int, gain: float) -> None:
        super().__init__()
        taps = torch.randn(TAPS, channels) * 0.3
        taps[TAPS - 1 - delay] += torch.randn(channels).sign() * 0.6
        self.taps = nn.Parameter(taps)
        self.tap_bias = nn.Parameter(torch.zeros(channels))
        self.slowness = nn.Parameter(torch.rand(channels) * 2 - 1)
        self.weight = nn.Parameter(torch.randn(rows, channels) * gain / channels**0.5)
        self.bias = nn.Parameter(torch.zeros(rows))
        self.register_buffer("ceiling", torch.tensor(_NO_CEILING))

    def halvings(self) -> Tensor:
        """Of each channel's rate: its memory is of about 2 to that power steps."""
        return (3 * self.slowness).sigmoid() * _MOST_HALVINGS

    def activations(self, stream: Tensor) -> Tensor:
        """What enters the dense layer."""
        same = torch.eye(stream.shape[-1])
        return self.forward(stream, same, 0 * same[0], None)

    def forward(self, stream: Tensor, weight: Tensor, bias: Tensor, delay: int | None) -> Tensor:
        filters = self.taps, self.tap_bias, 2 ** -self.halvings()
        return run_block(stream, *filters, weight, bias, delay, float(self.ceiling), False)

    @torch.no_grad()
    def follow(self, stream: Tensor) -> None:
        """Keep the ceiling in step with the usual activation."""
        fresh = bool(self.ceiling == _NO_CEILING)
        active = self.activations(stream if fresh else stream[:1])
        usual = active.sum() / (active.count_nonzero() + 1)
        self.ceiling.lerp_(usual * MAX_ACTIVATION / MEAN_ACTIVATION, 1 if fresh else _FOLLOWING)


class Net(nn.Module):
    log_prior: Tensor

    def __init__(self, shape: Shape, senones: int) -> None:
        super().__init__()
        self.shape = shape
        self.delays = shape.delays
        self.delay = sum(shape.delays)
        self.first = nn.Linear(INPUTS, shape.channels)
        self.layers = [Layer(shape.channels, shape.channels, d, 0.5) for d in shape.delays]
        self.layers.append(Layer(shape.channels, shape.narrow, 0, 1.0))
        self._registered = nn.ModuleList(self.layers)
        self.last = nn.Linear(shape.narrow, senones)
        self.register_buffer("log_prior", torch.zeros(senones))

    def handicaps(self) -> Tensor:
        """What is taken from each logit to make it a score."""
        handicaps = PRIOR_WEIGHT * self.log_prior
        handicaps[0] -= SILENCE_BONUS
        return handicaps

    def stages(self, features: Tensor) -> list[Tensor]:
        """What enters each layer, and then what enters `last`."""
        values = [linear(features, self.first.weight * INPUT_SCALE, self.first.bias)]
        for layer, delay in zip(self.layers, [*self.delays, None], strict=True):
            values.append(layer(values[-1], layer.weight, layer.bias, delay))
        return values

    def forward(self, features: Tensor) -> Tensor:
        """Logits (chunks, steps, senones) to learn from, `delay` steps late."""
        *streams, narrow = self.stages(features)
        for layer, stream in zip(self.layers, streams, strict=True):
            layer.follow(stream)
        return linear(narrow, self.last.weight, self.last.bias)

    @torch.no_grad()
    def hear(self, features: Floats) -> Floats:
        """One recording's scores, in step with its features."""
        padded = np.pad(features, ((0, self.delay + -len(features) % 32), (0, 0)), "edge")
        narrow = self.stages(torch.from_numpy(padded)[None])[-1][0]
        scores = linear(narrow, self.last.weight, self.last.bias - self.handicaps())
        return scores[self.delay : self.delay + len(features)].numpy()
