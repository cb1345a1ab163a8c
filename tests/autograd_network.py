"""The network in plain torch. Try a new layer here: autograd gives what the trainer must match."""

import torch

from harklet_host.learning.network.passes import FILTER_BIAS, FILTER_RATE
from harklet_host.model.network import TAPS


def delayed(stream, steps):
    return torch.nn.functional.pad(stream, (0, 0, steps, 0))[:, : stream.shape[1]]


def filtered(stream, rows, ceiling):
    memories = [torch.zeros_like(stream[:, 0])]
    for leaving in delayed(stream, TAPS - 1).unbind(1):
        memories.append(memories[-1] + (leaving - memories[-1]) * rows[FILTER_RATE])
    recent = sum(delayed(stream, TAPS - 1 - tap) * rows[tap] for tap in range(1, TAPS))
    return (torch.stack(memories[1:], 1) * rows[0] + recent + rows[FILTER_BIAS]).clamp(0, ceiling)


def logits(weights, delays, ceilings, features):
    def dense(layer, inputs):
        return inputs @ weights["weight", layer].T + weights["bias", layer]

    def update(layer, stream):
        return dense(layer, filtered(stream, weights["filter", layer], ceilings[layer - 1]))

    stream = dense(0, features)
    for layer, delay in enumerate(delays, 1):
        stream = delayed(stream, delay) + update(layer, stream)
    return dense(len(delays) + 2, update(len(delays) + 1, stream))
