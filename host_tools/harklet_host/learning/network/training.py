"""The training loop, which resumes from its last checkpoint."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from harklet_host.learning.arrays import Floats, load_arrays, save_arrays
from harklet_host.learning.cores import ahead
from harklet_host.learning.network.objective import Objective, Target
from harklet_host.learning.network.optimiser import Optimiser
from harklet_host.learning.network.passes import Weights
from harklet_host.learning.network.teacher import Teacher

_CHECKPOINT_BATCHES = 600
_WARM_BATCHES = 100


@dataclass(frozen=True)
class Batch:
    features: Floats  # (chunks, steps, inputs)
    targets: list[Target]


Source = Callable[[int], Iterator[Batch]]  # which makes batches without end, from a seed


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
    seed: int = 0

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
    objective: Objective | Teacher,
    source: Source,
    schedule: Schedule,
    checkpoint: Path | None = None,
    progress: "tqdm[Any] | None" = None,
) -> None:
    """A run that is resumed ends exactly as one that was never stopped.

    One with a checkpoint shows its own progress, unless it is given a bar to advance.
    """
    optimiser, done = Optimiser(learner.parameters, schedule.decay, schedule.muon), 0
    state = learner.arrays() | optimiser.arrays()
    if checkpoint and checkpoint.exists():
        saved = load_arrays(checkpoint)
        done = int(saved["done"])
        for name, values in state.items():
            values[...] = saved[name]
    if progress is None:
        name = checkpoint.stem if checkpoint and done < schedule.batches else ""
        progress = tqdm(None, name, schedule.batches, unit="batch", mininterval=5, disable=not name)
    progress.n = progress.last_print_n = progress.n + done
    for first in range(done, schedule.batches, _CHECKPOINT_BATCHES):
        count, entropy = min(_CHECKPOINT_BATCHES, schedule.batches - first), 0.0
        for number, batch in enumerate(ahead(source(schedule.seed + first), count), first + 1):
            logits = learner.forward(batch.features)
            if isinstance(objective, Teacher):
                entropy += objective.descend(logits, batch.features)
            else:
                targets = [own.until(logits.shape[1] - learner.delay) for own in batch.targets]
                mmi_share = schedule.mmi * (number > schedule.mmi_after)
                entropy += objective.descend(logits, targets, mmi_share)
            gradients = learner.backward(logits)
            for gradient in gradients.values():
                gradient /= logits.shape[0] * logits.shape[1]
            optimiser.step(gradients, schedule.rate_at(number), number)
            progress.update()
        progress.set_postfix(cross_entropy=f"{entropy / count:.3f}", refresh=False)
        if checkpoint:
            save_arrays(checkpoint, state | {"done": first + count})
