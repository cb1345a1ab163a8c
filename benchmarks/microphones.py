"""`python -m benchmarks.microphones` compares the kinds of microphone, as Markdown.

Each order is given to a modelled microphone, and the firmware's kernels make the samples.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from harklet_host.compiler.microphones import I2S, ROLES
from harklet_host.emulator import microphones, pico_check
from harklet_host.evaluation.summary import summarize

from .engines import Harklet
from .speech import Clip, Speech

_SNR_DB = 6
_FAINT_DB = 20


def through(kind: str, clip: Clip) -> Clip:
    if kind == I2S:
        return clip
    signal = microphones.signal_of(kind, clip.samples)
    return replace(clip, samples=microphones.captured(kind, signal))


def _faint(clip: Clip) -> Clip:
    return replace(clip, samples=np.rint(clip.samples / 10 ** (_FAINT_DB / 20)).astype(np.int16))


def _row(name: str, cells: Iterable[object]) -> None:
    click.echo(f"| {name} | {' | '.join(map(str, cells))} |")


@click.command()
@click.argument("shared", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default="small", show_default=True)
@click.option("--uf2", help="A Pico's MicroPython: play a few orders to a whole emulated Pico.")
@click.option("--clips", default=3, show_default=True, help="How many, with --uf2.")
def main(shared: Path, model: str, uf2: str | None, clips: int) -> None:
    """SHARED is the folder of test speech and grammars."""
    _row("", ROLES)
    _row("---", ["---"] * len(ROLES))
    if uf2:
        paths = sorted(map(str, (shared / "speech/orders").glob("*.flac")))[:clips]
        grammar = str(shared / "grammars/orders.gram")
        results = [pico_check.measure(uf2, grammar, paths, kind) for kind in ROLES]
        _row("commands", (len(result["commands"]) for result in results))
        _row("passes", map(pico_check.passes, results))
        for figure in ("load", "worst_load", "quiet_load", "ram_bytes"):
            _row(figure, (result[figure] for result in results))
        return
    speech, engine = Speech(shared), Harklet(model)
    conditions = {
        "clean": speech.clips("orders"),
        f"kitchen noise at {_SNR_DB} dB": list(speech.noisy_orders(_SNR_DB, 0)),
        f"{_FAINT_DB} dB fainter": list(map(_faint, speech.clips("orders"))),
    }
    for name, orders in conditions.items():
        summaries = (
            summarize(engine.hear(speech.grammar("orders"), (through(kind, c) for c in orders)))
            for kind in ROLES
        )
        _row(name, (f"{100 * each.exact / each.commands:.1f} %" for each in summaries))


if __name__ == "__main__":
    main()
