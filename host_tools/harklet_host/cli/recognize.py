"""`harklet recognize`"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from harklet_host.cli import heard, options
from harklet_host.cli.live_line import LiveLine
from harklet_host.errors import HarkletError

if TYPE_CHECKING:
    from harklet_host.audio import Samples


@click.command()
@options.target
@options.recordings
@options.sensitivity
@options.pause
@options.as_json
def command(
    target: options.Target,
    files: Sequence[str],
    sensitivity: float,
    pause_ms: int | None,
    as_json: bool,
) -> None:
    """Recognise the commands of GRAMMAR, or of a built table, in audio files.

    Each file goes through a fresh recogniser, the board's own, and is followed by silence.
    """
    table = target.table()
    failed = False
    foot = LiveLine()
    for file in files:
        try:
            _recognize(table, file, sensitivity, pause_ms, as_json, foot)
        except HarkletError as error:
            foot.clear()
            options.tell(f"Error: {error}")
            failed = True
    if failed:
        raise SystemExit(1)


def _recognize(
    table: bytes, file: str, sensitivity: float, pause_ms: int | None, as_json: bool, foot: LiveLine
) -> None:
    from harklet_host import api, audio

    rate = audio.listening_rate(file)
    any_sound = any_command = False

    def blocks() -> Iterator["Samples"]:
        nonlocal any_sound
        count = 0
        for block in audio.stream(file, rate):
            any_sound = any_sound or bool(block.any())
            count += len(block)
            foot.show(f"{count // rate} s heard")
            yield block

    for said in api.recognize_stream(table, blocks(), rate, sensitivity, pause_ms=pause_ms):
        any_command = True
        fields = {"file": file, **said.as_dict()}
        foot.clear()
        click.echo(heard.json_line(fields) if as_json else f"{file}: {heard.describe(fields)}")
    foot.clear()
    if not any_sound:
        options.tell(
            f"{file}: every sample is zero. If a board recorded it, the microphone's L/R pin "
            "selects the other channel, or a wire is off."
        )
    elif not any_command:
        options.tell(f"{file}: no command")
