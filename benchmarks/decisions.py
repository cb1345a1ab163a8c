"""`python -m benchmarks.decisions MODEL`: whether confidence is honest, and what `only` gains."""

from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from harklet.recognizer import Recognizer
from harklet_host import api
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import share

from .accuracy import ROOT
from .engines import Harklet
from .speech import KEYWORDS, Speech, drink_of

_BANDS = (0.5, 0.7, 0.85, 0.95, 1.01)
_ANSWERS = (("yes", "no"), ("on", "off"), ("up", "down"), ("left", "right"), ("stop", "go"))


def honesty(engine: Harklet, speech: Speech) -> None:
    """Over single words, orders at 15 and 6 dB, and orders for a drink that was taken out."""
    outcomes = engine.hear(speech.grammar("words"), speech.clips("words"))
    for snr_db in (15, 6):
        outcomes += engine.hear(speech.grammar("orders"), speech.noisy_orders(snr_db, 0))
    for drink in KEYWORDS:
        clips = [clip for clip in speech.clips("orders") if drink_of(clip) == drink]
        outcomes += engine.hear(speech.orders_without(drink), clips)
    given = [(c.confidence, Outcome(o.entry, [c]).is_right()) for o in outcomes for c in o.commands]
    for low, high in pairwise(_BANDS):
        band = [pair for pair in given if low <= pair[0] < high]
        mean = np.mean([confidence for confidence, _ in band])
        print(f"Given {mean:.2f} on average, right: {share(sum(r for _, r in band), len(band))}")


def refusing(engine: Harklet, speech: Speech) -> None:
    """What refusing costs: the orders that would be right at the highest sensitivity."""
    table, clips = engine.table(speech.grammar("orders")), speech.clips("orders")
    heard = (Outcome(c.entry, api.recognize(table, c.samples, sensitivity=1)) for c in clips)
    print(f"Orders at a sensitivity of 1: {share(sum(o.is_right() for o in heard), len(clips))}")


def narrowing(engine: Harklet, speech: Speech) -> None:
    """Ten words as ten intents. With `only`, each is asked for with its opposite alone."""
    table = engine.table("".join(f"public <{w}> = {w};" for pair in _ANSWERS for w in pair))
    clips = [clip for clip in speech.clips("words") if clip.entry.intent]
    for narrowed in (False, True):
        right = 0
        for clip in clips:
            word = (clip.entry.slots or {})["word"]
            recognizer = Recognizer(table)
            if narrowed:
                recognizer.only(*next(pair for pair in _ANSWERS if word in pair))
            heard = [*recognizer.feed(clip.samples), *recognizer.flush()]
            right += [command.intent for command in heard] == [word]
        print(f"Right among {'two' if narrowed else 'ten'}: {share(right, len(clips))}")


@click.command()
@click.argument("model")
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared")
def main(model: str, data: Path) -> None:
    honesty(Harklet(model), Speech(data))
    refusing(Harklet(model), Speech(data))
    narrowing(Harklet(model), Speech(data))


if __name__ == "__main__":
    main()
