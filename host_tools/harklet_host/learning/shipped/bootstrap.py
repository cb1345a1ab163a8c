"""From transcripts alone to tied senones and good alignments, by rounds of small networks."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from harklet_host.files import write_atomically
from harklet_host.learning.shipped import flat_start, tying
from harklet_host.learning.shipped.augment import Augmenter, Sounds
from harklet_host.learning.shipped.batches import CHUNK_STEPS, Aligned, Batch, batches
from harklet_host.learning.shipped.checkpoint import Checkpoint
from harklet_host.learning.shipped.fit import Loss, fit
from harklet_host.learning.shipped.net import Net
from harklet_host.learning.shipped.recipe import Schedule, Shape
from harklet_host.learning.shipped.speech import Recording, align_all
from harklet_host.model.units import Units

# Few blocks, so that it cannot hear a phone far from where it is.
_ALIGNER = Shape(channels=128, delays=[2, 1, 1, 1], narrow=64)
_BABBLE_RECORDINGS = 600
_TYPICAL_BATCHES = 4
_FEWEST_CHUNKS = 400  # to tie senones by


@dataclass(frozen=True)
class Labels:
    units: Units
    aligned: list[Aligned]


@dataclass(frozen=True)
class Material:
    speech: list[Recording]
    noise: Sounds

    def sample(self, count: int) -> list[Recording]:
        return [
            self.speech[n] for n in np.random.default_rng(0).permutation(len(self.speech))[:count]
        ]

    def batches(self, aligned: list[Aligned], seed: int) -> Iterator[Batch]:
        frames = self.speech[0].frames
        talk = np.concatenate(
            [np.arange(r.first_row, r.end_row) for r in self.sample(_BABBLE_RECORDINGS)]
        )
        return batches(frames, aligned, Augmenter(self.noise, Sounds(frames, talk), seed), seed)

    def typical(self, aligned: list[Aligned]) -> torch.Tensor:
        """The features of some short chunks."""
        every = (batch.features for batch in self.batches(aligned, 0))
        short = (features for features in every if features.shape[1] == CHUNK_STEPS[0])
        return torch.from_numpy(np.concatenate(list(islice(short, _TYPICAL_BATCHES))))

    def train(
        self,
        shape: Shape,
        labels: Labels,
        schedule: Schedule,
        checkpoint: Path,
        start: Net | None = None,
    ) -> Net:
        torch.manual_seed(0)
        loss = labels_loss(labels)
        net = start or Net(shape, len(loss.log_prior))
        fit(net, net.delay, loss, partial(self.batches, labels.aligned), schedule, checkpoint)
        net.log_prior.copy_(loss.log_prior)
        return net


def labels_loss(labels: Labels) -> Loss:
    return Loss(labels.units, [recording.states for recording in labels.aligned])


def _kept(path: Path, make: Callable[[], Labels]) -> Labels:
    if not path.exists():
        write_atomically(path, pickle.dumps(make()))
    labels: Labels = pickle.loads(path.read_bytes())
    return labels


def _tie(material: Material, labels: Labels, net: Net, senones: int) -> Units:
    """By what `net` makes of the speech in rooms and noise, where it has rivals."""
    chunks = (
        chunk
        for batch in material.batches(labels.aligned, 0)
        for chunk in zip(batch.features, batch.states, batch.speeds, strict=True)
    )
    examples = (
        (net.hear(inputs), states[((np.arange(len(inputs)) + 0.5) * speed).astype(int)])
        for inputs, states, speed in islice(chunks, max(len(labels.aligned) // 2, _FEWEST_CHUNKS))
    )
    return tying.tie(examples, labels.units, senones)


def bootstrap(material: Material, senones: int, rounds: list[int], work: Path) -> Labels:
    """`rounds` gives each network's batches. Only the last aligns all the speech."""

    def start() -> Labels:
        short = sorted(material.sample(6000), key=lambda r: r.end_row - r.first_row)
        scorer = flat_start.flat_start(short[len(short) // 6 : len(short) * 3 // 4])
        units = flat_start.monophones()
        return Labels(units, align_all(material.sample(10_000), scorer, units, keep=0.8))

    def improve(labels: Labels, number: int) -> Labels:
        net = material.train(
            _ALIGNER, labels, Schedule(rounds[number]), work / f"aligner{number}.pt"
        )
        last = number == len(rounds) - 1
        speech = material.speech if last else material.sample(14_000 * (number + 1))
        aligned = align_all(speech, net.hear, labels.units, 0.97 if last else 0.9)
        return Labels(_tie(material, Labels(labels.units, aligned), net, senones), aligned)

    labels = _kept(work / "flat.labels", start)
    for number in range(len(rounds)):
        labels = _kept(work / f"aligner{number}.labels", partial(improve, labels, number))
    return labels


def relabel(material: Material, earlier: Checkpoint, senones: int, work: Path) -> Labels:
    """Align all the speech by a trained network. Its senones stay, if there are as many."""

    def align() -> Labels:
        net, units = earlier.net, earlier.units
        labels = Labels(units, align_all(material.speech, net.hear, units, 0.975))
        if senones == len(net.log_prior):
            return labels
        return Labels(_tie(material, labels, net, senones), labels.aligned)

    return _kept(work / "realigned.labels", align)
