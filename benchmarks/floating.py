"""`python -m benchmarks.floating MODEL` measures what fixed point and the codebook cost.

The floating-point front end and network, as they were before quantising, stand in for the
firmware's and feed its own search and decision. Needs the `train` extra.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import click
import numpy as np
import torch

from harklet.decision.decider import LONG_PAUSE
from harklet.frontend import FrontEnd
from harklet.recognizer import Recognizer
from harklet.stages import Stages
from harklet.table import Table
from harklet.table.graph_format import NAT
from harklet_host import resources
from harklet_host.audio import Samples
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.replay import GivenScorer
from harklet_host.learning.shipped import features, spectra
from harklet_host.learning.shipped.checkpoint import Checkpoint
from harklet_host.learning.shipped.net import Net
from harklet_host.model.network import SCORE_WEIGHT

from .accuracy import ROOT
from .engines import Harklet
from .figures import order_accuracy
from .speech import Clip, Speech


class _FloatStages(Stages):
    """Scores a whole clip in floating point, and hands its costs out by the step."""

    def __init__(self, net: Net, samples: Samples) -> None:
        padded = np.pad(samples, (0, 480 * (LONG_PAUSE + net.delay + 1)), "edge")
        frames = spectra.spectrum(padded.astype(np.float32))
        scores = net.hear(features.features(features.bands(frames, np.arange(len(frames)))))
        costs = np.rint((scores.max(axis=1, keepdims=True) - scores) * NAT * SCORE_WEIGHT)
        self._scorer = GivenScorer(costs.shape[1], net.delay)
        self._costs = np.minimum(costs, 255).astype(np.uint8)

    def front_end(self, table: Table, rate: int) -> FrontEnd:
        return _Counting(table, rate, self._give)

    def scorer(self, table: Table, features_at: int) -> GivenScorer:
        return self._scorer

    def _give(self, step: int) -> None:
        self._scorer.waiting.append(self._costs[step - self._scorer.delay].tobytes())


class _Counting(FrontEnd):
    """Tells which step's features are wanted, in place of computing them."""

    def __init__(self, table: Table, rate: int, on_step: Callable[[int], None]) -> None:
        super().__init__(table, rate)
        self._on_step, self._newest = on_step, -1

    def take(self, samples_at: int, count: int) -> int:
        taken = super().take(samples_at, count)
        self._newest += self.step_ready
        return taken

    def pad(self) -> None:
        super().pad()
        self._newest += 1

    def compute(self, work: int, steps_ago: int = 0) -> None:
        self._on_step(self._newest - steps_ago)


class _Floating(Harklet):
    def hear(self, source: str, clips: Iterable[Clip]) -> list[Outcome]:
        net = Checkpoint.load(resources.models() / f"{self.name}.pt").net
        table, outcomes = self.table(source), []
        for clip in clips:
            recognizer = Recognizer(table, stages=_FloatStages(net, clip.samples))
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
