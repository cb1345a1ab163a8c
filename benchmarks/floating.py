"""`python -m benchmarks.floating MODEL` measures what fixed point and the codebook cost.

The floating-point front end and network, as they were before quantising, stand in for the
firmware's and feed its own search and decision. Needs the `train` extra.
"""

from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
import torch

from harklet.decision import LONG_PAUSE
from harklet.nodes import NAT
from harklet.recognizer import Recognizer
from harklet_host import resources
from harklet_host.audio import Samples
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.learning.shipped import features, spectra
from harklet_host.learning.shipped.checkpoint import Checkpoint
from harklet_host.learning.shipped.net import Net
from harklet_host.model.network import SCORE_WEIGHT

from .accuracy import ROOT
from .engines import Harklet
from .figures import order_accuracy
from .speech import Clip, Speech


class _FloatRecognizer(Recognizer):
    def __init__(self, table: bytes, net: Net, samples: Samples) -> None:
        super().__init__(table)
        self._delay = net.delay
        padded = np.pad(samples, (0, 480 * (LONG_PAUSE + net.delay + 1)), "edge")
        frames = spectra.spectrum(padded.astype(np.float32))
        scores = net.hear(features.features(features.bands(frames, np.arange(len(frames)))))
        costs = np.rint((scores.max(axis=1, keepdims=True) - scores) * NAT * SCORE_WEIGHT)
        self._costs = np.minimum(costs, 255).astype(np.uint8)
        self._scorer.step = lambda work: None

    def _hear(self, steps_ago: int) -> None:
        self._scorer.costs[:] = self._costs[self._steps - 1 - steps_ago - self._delay].tobytes()
        super()._hear(steps_ago)


class _Floating(Harklet):
    def hear(self, source: str, clips: Iterable[Clip]) -> list[Outcome]:
        net = Checkpoint.load(resources.models() / f"{self.name}.pt").net
        table, outcomes = self.table(source), []
        for clip in clips:
            recognizer = _FloatRecognizer(table, net, clip.samples)
            commands = [*recognizer.feed(clip.samples), *recognizer.flush()]
            outcomes.append(Outcome(clip.entry, commands))
        return outcomes


@click.command()
@click.argument("model")
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared")
def main(model: str, data: Path) -> None:
    """Orders with exactly the right slots in floating point, as benchmarks.accuracy draws them."""
    torch.set_num_threads(1)
    for snr_db in (None, 15, 6):
        exact, _ = order_accuracy(_Floating(model), Speech(data), snr_db, draws=3)
        print(f"{model} in floating point, {snr_db or 'clean'}: {exact:.1f} %")


if __name__ == "__main__":
    main()
