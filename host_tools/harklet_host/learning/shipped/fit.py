"""The training loop, which resumes from its last checkpoint."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from harklet_host.files import write_atomically
from harklet_host.learning.alignment import senone_map
from harklet_host.learning.objective import Objective, States
from harklet_host.learning.sequence import LEAST_CHANCE
from harklet_host.learning.shipped.batches import BATCH_STEPS, CHUNK_STEPS, Batch
from harklet_host.learning.shipped.muon import Muon
from harklet_host.learning.shipped.recipe import Schedule
from harklet_host.model.network import PRIOR_WEIGHT
from harklet_host.model.units import Units

_CHECKPOINT_BATCHES = 500
_WARM_BATCHES = 100
_SILENCE_PRIOR = 0.02  # well under its true share, or words would eat into the pauses and noises


class Loss:
    """The objective at a network's logits, with the senones' priors in `alignments`."""

    def __init__(self, units: Units, alignments: list[States]) -> None:
        self._objective = Objective(units, alignments, max(CHUNK_STEPS))
        senone_of = senone_map(units)
        used = senone_of[np.concatenate(alignments)]
        counts = np.bincount(used, minlength=senone_of.max() + 1) + 10.0
        counts[0] = min(counts[0], counts.sum() * _SILENCE_PRIOR)
        self.log_prior = torch.from_numpy(np.log(counts / counts.sum())).float()

    def slope(self, logits: Tensor, batch: Batch, sequence_share: float) -> tuple[Tensor, float]:
        """The slope at `logits`, which are in step with the batch; and the entropy."""
        chances = logits.softmax(-1).clamp_(min=float(LEAST_CHANCE))
        likelihoods = chances * (-PRIOR_WEIGHT * self.log_prior).exp()
        surprise = -chances[:4].log().numpy()
        slope, true = self._objective.slope(
            chances.numpy(), likelihoods.numpy(), batch.states, batch.speeds, sequence_share
        )
        return torch.from_numpy(slope), float((true[:4] * surprise).sum(-1).mean())


def _optimisers(net: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon for the matrices: it gets much further than AdamW in the same batches."""
    matrices = [p for name, p in net.named_parameters() if name.endswith("weight")]
    others = [p for name, p in net.named_parameters() if not name.endswith("weight")]
    return [
        Muon(matrices, schedule.decay),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def fit(
    net: nn.Module,
    delay: int,
    loss: Loss,
    source: Callable[[int], Iterator[Batch]],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train `net`, whose logits come `delay` steps late. `source` makes batches from a seed."""
    torch.set_flush_denormal(True)
    optimisers, done = _optimisers(net, schedule), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        net.load_state_dict(state["net"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        done = state["done"]
    if done >= schedule.batches:
        return
    numbers = range(done + 1, schedule.batches + 1)
    progress = tqdm(
        numbers, checkpoint.stem, schedule.batches, initial=done, unit="batch", mininterval=5
    )
    smoothed = 0.0
    for number, batch in zip(progress, source(done), strict=False):
        left = (schedule.batches - number + 1) / (schedule.batches * schedule.falling)
        logits = net(torch.from_numpy(batch.features))[:, delay:]
        sequence_share = schedule.sequence * (number > schedule.sequence_after)
        slope, entropy = loss.slope(logits.detach(), batch, sequence_share)
        logits.backward(slope.div_(BATCH_STEPS))
        nn.utils.clip_grad_norm_(net.parameters(), 2.0, error_if_nonfinite=True, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate * min(number / _WARM_BATCHES, 1, left)
            optimiser.step()
            optimiser.zero_grad()
        smoothed += (entropy - smoothed) / min(number - done, 200)
        progress.set_postfix(entropy=f"{smoothed:.3f}", refresh=False)
        if number % _CHECKPOINT_BATCHES == 0 or number == schedule.batches:
            states = [optimiser.state_dict() for optimiser in optimisers]
            content = io.BytesIO()
            torch.save({"net": net.state_dict(), "optimisers": states, "done": number}, content)
            write_atomically(checkpoint, content.getvalue())
