"""`harklet bench`"""

import json
from collections.abc import Sequence
from dataclasses import asdict

import click

from . import options


@click.command()
@options.grammar
@click.argument("files", metavar="AUDIO...", nargs=-1, required=True)
@options.board
@options.model
@click.option("--noise", metavar="FILE", help="A recording of noise to add.")
@click.option("--snr", type=options.Number(-40, 100), metavar="DB", help="Speech over that noise.")
@click.option("--quick", is_flag=True, help="Leave out the plain viper kernels, which are slow.")
@options.as_json
def command(
    grammar: str,
    files: Sequence[str],
    board: str,
    model: str | None,
    noise: str | None,
    snr: float | None,
    quick: bool,
    as_json: bool,
) -> None:
    """Count the cycles and bytes that a board needs to hear AUDIO with GRAMMAR, or a table.

    The files are heard one after another, by the board's own machine code under emulation.
    """
    from .. import api, audio, profiles
    from ..bench.measure import measure
    from ..bench.report import describe
    from ..evaluation.noise import Noise

    if (noise is None) != (snr is None):
        raise click.UsageError("give --noise and --snr together")
    profile = profiles.load(board)
    table = api.build(grammar, board, model, report=options.tell)
    blocks = (block for file in files for block in audio.stream(file))
    if noise is not None and snr is not None:
        added = Noise(audio.read(noise), snr)
        blocks = (added.add_to(audio.read(file)) for file in files)
    measured = measure(table, blocks, profile, with_plain=not quick)
    click.echo(json.dumps(asdict(measured)) if as_json else describe(measured, profile))
