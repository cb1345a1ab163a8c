"""Fits a trained network to other senones and another narrow layer, so that it keeps its skill."""

import numpy as np
import torch
from torch import Tensor

from harklet_host.learning.alignment import senone_map
from harklet_host.learning.objective import States
from harklet_host.learning.shipped.checkpoint import Checkpoint
from harklet_host.learning.shipped.net import Net
from harklet_host.learning.shipped.recipe import Shape
from harklet_host.model.units import Units


def _shares(old: Units, new: Units, alignments: list[States]) -> Tensor:
    """(new senones, old senones): where each new one's steps used to be."""
    places = senone_map(new), senone_map(old)
    steps = np.bincount(np.concatenate(alignments), minlength=len(places[0])) + 0.01
    shares = np.zeros([place.max() + 1 for place in places], np.float32)
    np.add.at(shares, places, steps)
    return torch.from_numpy(shares / (shares.sum(axis=1, keepdims=True) + 1e-9))


@torch.no_grad()
def reshaped(
    earlier: Checkpoint,
    shape: Shape,
    units: Units,
    alignments: list[States],
    log_prior: Tensor,
    features: Tensor,
) -> Net:
    """The same blocks, and the last layers that best keep the logits on typical `features`."""
    old, shares = earlier.net, _shares(earlier.units, units, alignments)
    net = Net(shape, len(shares))
    sizes = {name: value.shape for name, value in net.state_dict().items()}
    same = {name: value for name, value in old.state_dict().items() if value.shape == sizes[name]}
    net.load_state_dict(same, strict=False)

    narrow = old.stages(features)[-1].flatten(0, 1)
    mean, weight = narrow.mean(0), shares @ (old.last.weight - old.last.weight.mean(0))
    _, spreads, axes = torch.linalg.svd((narrow - mean) @ weight.T, full_matrices=False)
    spreads, axes = spreads[: shape.narrow], axes[: shape.narrow]
    # Mixed, since the firmware gives every narrow unit the same range.
    mixing = torch.linalg.qr(torch.randn(shape.narrow, shape.narrow)).Q
    size = spreads.square().mean().sqrt() / len(narrow) ** 0.5 / (narrow - mean).std()
    narrowing = mixing @ axes @ weight / size
    net.layers[-1].weight.copy_(narrowing @ old.layers[-1].weight)
    net.layers[-1].bias.copy_(narrowing @ (old.layers[-1].bias - mean))
    net.last.weight.copy_((mixing @ axes).T * size)
    net.last.bias.copy_(weight @ mean + shares @ (old.last.bias - old.log_prior) + log_prior)
    return net
