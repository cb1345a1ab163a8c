"""`python -m benchmarks.shortcuts MODEL` measures the accuracy lost to sleep and the beam's cap."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from harklet.gate import Gate
from harklet.kernels.search import SearchState
from harklet.recognizer import Recognizer
from harklet.search.viterbi import Search
from harklet.stages import Stages
from harklet.table import Table
from harklet_host import audio
from harklet_host.compiler.graph import WIDE_SEARCH
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import share

from .accuracy import ROOT
from .engines import Harklet
from .speech import Clip, Speech

_ROOM_SECONDS = 2.5  # long enough to fall asleep in
_FRAME = 480


class _OpenGate(Gate):
    def sleeps(self, energy: int, idle: bool) -> bool:
        return False


class _WideSearch(Search):
    def __init__(self, table: Table, costs_at: int, scratch_bytes: int) -> None:
        table.grammar["tokens"] = WIDE_SEARCH
        super().__init__(table, costs_at, scratch_bytes)
        self.put(SearchState.rapid_match, 0, 0)


class _NoShortcuts(Stages):
    def gate(self) -> Gate:
        return _OpenGate()

    def search(self, table: Table, costs_at: int, scratch_bytes: int) -> Search:
        return _WideSearch(table, costs_at, scratch_bytes)


def _is_right(table: bytes, clip: Clip, stages: Stages) -> bool:
    recognizer = Recognizer(table, clip.rate, stages=stages)
    return Outcome(clip.entry, [*recognizer.feed(clip.samples), *recognizer.flush()]).is_right()


def _after_its_room(clip: Clip) -> Clip:
    """Led in by its own quietest 90 ms, over and over."""
    frames = clip.samples[: len(clip.samples) // (3 * _FRAME) * 3 * _FRAME].reshape(-1, 3 * _FRAME)
    quietest = frames[frames.std(axis=1).argmin()]
    room = np.resize(np.concatenate([quietest, quietest[::-1]]), int(_ROOM_SECONDS * audio.RATE))
    return replace(clip, samples=np.concatenate([room, clip.samples]))


def _sets(speech: Speech) -> Iterator[tuple[str, str, list[Clip]]]:
    yield "Orders at 15 dB", "orders", list(map(_after_its_room, speech.noisy_orders(15, 0)))
    yield "Words", "words", list(map(_after_its_room, speech.clips("words")))


@click.command()
@click.argument("model")
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared")
def main(model: str, data: Path) -> None:
    engine, speech = Harklet(model), Speech(data)
    for name, grammar, clips in _sets(speech):
        table = engine.table(speech.grammar(grammar))
        for setting, stages in ("as shipped", Stages()), ("awake, with 400 paths", _NoShortcuts()):
            right = sum(_is_right(table, clip, stages) for clip in clips)
            print(f"{name}, {setting}: {share(right, len(clips))}")


if __name__ == "__main__":
    main()
