"""`harklet mic`"""

import os

import click

from harklet_host.cli import board_options, options
from harklet_host.cli.live_line import LiveLine
from harklet_host.errors import HarkletError
from harklet_host.files import check_writable


@click.command()
@board_options.port
@click.option("--seconds", type=options.Number(0.5, 3600), default=5, help="How long to listen.")
@click.option("--record", "-o", metavar="FILE", help="Save what it hears, as WAV or FLAC.")
@board_options.attached_board
@board_options.pins
def command(
    port: str | None, seconds: float, record: str | None, board: str | None, **pins: str | None
) -> None:
    """Check a board's microphone: its wiring, then its level while you speak.

    The board need not be flashed, and its files are not touched.
    """
    import numpy as np

    from harklet_host import audio
    from harklet_host.audio import levels
    from harklet_host.board import diagnosis
    from harklet_host.board.link import connect
    from harklet_host.board.sound import METER_S, BoardMicrophone

    def ask() -> None:
        click.echo(f"The wiring is right. Speak now, for {seconds:g} s.", err=True)

    if record and os.path.exists(record):
        raise HarkletError(f"{record} already exists; choose another name, or delete it first")
    if record:
        check_writable(record)
    with connect(port) as link:
        microphone = BoardMicrophone(link, board, board_options.given_pins(pins))
        if fault := microphone.fault():
            raise HarkletError(fault)
        if record:
            samples = microphone.record(seconds, ask)
            audio.write(record, samples)
            length = len(samples) / audio.RATE
            limit = ", all that the board's memory holds" if length < seconds else ""
            click.echo(f"Saved {length:.1f} s as {record}{limit}.", err=True)
            stretches = np.array_split(samples, max(1, round(length / METER_S)))
            extremes = [(int(part.min()), int(part.max())) for part in stretches]
        else:
            ask()
            line = LiveLine()
            extremes = []
            for _ in range(round(seconds / METER_S)):
                extremes.append(microphone.extremes())
                line.show(levels.meter(*extremes[-1]))
            line.clear()
    click.echo(diagnosis.level_verdict(extremes))
