"""`harklet listen`"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from harklet_host.cli import heard, options
from harklet_host.cli.live_line import LiveLine

if TYPE_CHECKING:
    from harklet.command import Command
    from harklet_host.audio import Samples

_DEAD_SAMPLES = 3 * 16000


@click.command()
@options.target
@options.sensitivity
@options.pause
@options.as_json
@click.option("--device", metavar="NAME", help="Part of a microphone's name.  [default: the usual]")
def command(
    target: options.Target,
    sensitivity: float,
    pause_ms: int | None,
    as_json: bool,
    device: str | None,
) -> None:
    """Recognise the commands of GRAMMAR from this computer's microphone, until Ctrl-C."""
    from harklet_host import api
    from harklet_host.board import microphone

    table = target.table()
    foot = LiveLine()

    def on_rejected(rejected: "Command") -> None:
        foot.clear()
        options.tell(f"rejected: {heard.describe(rejected.as_dict())}")

    with microphone.from_computer(device) as source, contextlib.suppress(KeyboardInterrupt):
        blocks = _metered(source.blocks(), foot)
        for said in api.recognize_stream(
            table, blocks, sensitivity=sensitivity, on_rejected=on_rejected, pause_ms=pause_ms
        ):
            foot.clear()
            click.echo((heard.json_line if as_json else heard.describe)(said.as_dict()))
    foot.clear()


def _metered(blocks: Iterable["Samples"], foot: LiveLine) -> Iterator["Samples"]:
    from harklet_host.audio import levels

    options.tell("Listening. Ctrl-C stops.")  # the recogniser is ready by the first block
    zeros = 0
    for block in blocks:
        before, zeros = zeros, 0 if block.any() else zeros + len(block)
        if before < _DEAD_SAMPLES <= zeros:
            foot.clear()
            options.tell(
                "The microphone gives only silence: it is muted, or the system's privacy settings "
                "keep it from this terminal. --device chooses another."
            )
        foot.show(levels.meter(int(block.min()), int(block.max())))
        yield block
