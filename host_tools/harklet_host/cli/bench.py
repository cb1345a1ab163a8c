"""`harklet bench`"""

import json
from collections.abc import Sequence
from dataclasses import asdict

import click

from harklet_host.cli import options


@click.command()
@options.target
@options.recordings
@options.noise
@options.snr
@click.option(
    "--quick", is_flag=True, help="Leave out the second run, without hand-written assembler."
)
@options.as_json
def command(
    target: options.Target,
    files: Sequence[str],
    noise: str | None,
    snr: float | None,
    quick: bool,
    as_json: bool,
) -> None:
    """Count the cycles and bytes that a board needs to hear AUDIO with GRAMMAR, or a table.

    The files are heard one after another, by the board's own machine code under emulation.
    """
    from harklet_host import audio
    from harklet_host.bench.measure import measure
    from harklet_host.bench.report import describe
    from harklet_host.compiler import profiles

    added = options.read_noise(noise, snr)
    profile = profiles.load(target.board)
    table = target.table()
    blocks = (block for file in files for block in audio.stream(file))
    if added:
        blocks = (added.add_to(audio.read(file)) for file in files)
    measured = measure(table, blocks, profile, with_plain=not quick)
    click.echo(json.dumps(asdict(measured)) if as_json else describe(measured, profile))
