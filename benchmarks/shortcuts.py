"""`python -m benchmarks.shortcuts MODEL` measures the accuracy lost to sleep and the beam's cap."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from harklet_host import audio
from harklet_host.evaluation.summary import share

from .accuracy import ROOT
from .engines import Harklet
from .speech import Clip, Speech

_ROOM_SECONDS = 2.5  # long enough to fall asleep in
_FRAME = 480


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
        for setting in ("as shipped", "never asleep, with 400 paths"):
            with ExitStack() as changes:
                if setting != "as shipped":
                    changes.enter_context(patch("harklet.gate.Gate.sleeps", lambda *_: False))
                    changes.enter_context(patch("harklet.search.LARGE_GRAPH", 0))
                outcomes = engine.hear(speech.grammar(grammar), clips)
            print(f"{name}, {setting}: {share(sum(o.is_right() for o in outcomes), len(clips))}")


if __name__ == "__main__":
    main()
