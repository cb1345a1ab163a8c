"""The training loop, which resumes from its last checkpoint."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from harklet_host.learning.arrays import Floats, load_arrays, save_arrays
from harklet_host.learning.network.objective import Objective, Target
from harklet_host.learning.network.optimiser import Optimiser
from harklet_host.learning.network.passes import Weights

_CHECKPOINT_BATCHES = 1000
_WARM_BATCHES = 100


@dataclass(frozen=True)
class Batch:
    features: Floats  # (chunks, steps, inputs)
    targets: list[Target]


@dataclass(frozen=True)
class Schedule:
    """The rate holds, then falls to nothing over the last batches."""

    batches: int
    rate: float = 1e-2
    falling: float = 0.7  # a share of the batches
    mmi: float = 0.0  # a share of the loss; the rest is cross-entropy
    mmi_after: int = 0  # batches of cross-entropy alone, which are quicker
    decay: float = 0.02
    muon: bool = True

    def rate_at(self, number: int) -> float:
        left = (self.batches - number + 1) / (self.batches * self.falling)
        return self.rate * min(number / min(_WARM_BATCHES, self.batches / 10), 1, left)


class Learner(Protocol):
    parameters: Weights
    delay: int

    def arrays(self) -> dict[str, Any]:
        """All that changes in training. Writing into them restores it."""

    def forward(self, features: Floats) -> Floats: ...

    def backward(self, gradient: Floats) -> Weights: ...


def train(
    learner: Learner,
    objective: Objective,
    source: Callable[[int], Iterator[Batch]],
    schedule: Schedule,
    checkpoint: Path | None = None,
) -> None:
    """`source` makes batches from a seed. Only a run with a checkpoint shows its progress."""
    optimiser, done = Optimiser(learner.parameters, schedule.decay, schedule.muon), 0
    state = learner.arrays() | optimiser.arrays()
    if checkpoint and checkpoint.exists():
        saved = load_arrays(checkpoint)
        done = int(saved["done"])
        for name, values in state.items():
            values[...] = saved[name]
    if done >= schedule.batches:
        return
    numbers = range(done + 1, schedule.batches + 1)
    name = checkpoint.stem if checkpoint else ""
    progress = tqdm(
        numbers, name, schedule.batches, initial=done, unit="batch", mininterval=5, disable=not name
    )
    smoothed = 0.0
    for number, batch in zip(progress, source(done), strict=False):
        logits = learner.forward(batch.features)
        targets = [target.until(logits.shape[1] - learner.delay) for target in batch.targets]
        entropy = objective.descend(logits, targets, schedule.mmi * (number > schedule.mmi_after))
        gradients = learner.backward(logits)
        for gradient in gradients.values():
            gradient /= logits.shape[0] * logits.shape[1]
        optimiser.step(gradients, schedule.rate_at(number), number)
        smoothed += (entropy - smoothed) / min(number - done, 300)
        progress.set_postfix(cross_entropy=f"{smoothed:.3f}", refresh=False)
        if checkpoint and (number % _CHECKPOINT_BATCHES == 0 or number == schedule.batches):
            save_arrays(checkpoint, state | {"done": number})
