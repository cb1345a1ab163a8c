"""`harklet recognize`"""

from collections.abc import Sequence

import click

from ..errors import HarkletError
from . import heard, options


@click.command()
@options.grammar
@click.argument("files", metavar="AUDIO...", nargs=-1, required=True)
@options.board
@options.model
@options.sensitivity
@options.as_json
def command(
    grammar: str,
    files: Sequence[str],
    board: str,
    model: str | None,
    sensitivity: float,
    as_json: bool,
) -> None:
    """Recognise the commands of GRAMMAR, or of a built table, in audio files.

    Each file goes through a fresh recogniser, the board's own, and is followed by silence.
    """
    from .. import api

    table = api.build(grammar, board, model, report=options.tell)
    failed = False
    for file in files:
        try:
            _recognize(table, file, sensitivity, as_json)
        except HarkletError as error:
            options.tell(f"Error: {error}")
            failed = True
    if failed:
        raise SystemExit(1)


def _recognize(table: bytes, file: str, sensitivity: float, as_json: bool) -> None:
    from .. import api, audio

    rate = audio.listening_rate(file)
    silent = True
    for said in api.recognize_stream(table, audio.stream(file, rate), rate, sensitivity):
        silent = False
        fields = {"file": file, **said.as_dict()}
        click.echo(heard.json_line(fields) if as_json else f"{file}: {heard.describe(fields)}")
    if silent and not any(block.any() for block in audio.stream(file, rate)):
        options.tell(
            f"{file}: every sample is zero. If a board recorded it, the microphone's L/R pin "
            "selects the other channel, or a wire is off."
        )
    elif silent:
        options.tell(f"{file}: no command")
