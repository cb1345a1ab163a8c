"""`harklet explain`."""

from pathlib import Path

import click

from . import options


@click.command()
@options.grammar
@click.argument("file", metavar="AUDIO")
@click.option("-o", "--output", metavar="FILE", help="The picture.  [default: NAME.explained.png]")
@options.board
@options.model
@options.sensitivity
def command(
    grammar: str, file: str, output: str | None, board: str, model: str | None, sensitivity: float
) -> None:
    """Say why a recording was, or was not, understood, and draw what was heard in it."""
    from .. import api
    from ..explanation import picture, verdict

    output = output or f"{Path(file).stem}.explained.png"
    kind = picture.format_of(output)
    samples, rate = verdict.read_recording(file)
    table = api.build(grammar, board, model, report=options.tell)
    explanation = verdict.explain(table, samples, rate, sensitivity)
    click.echo("\n".join(explanation.sentences))
    picture.save(output, kind, samples, rate, explanation)
    options.tell(f"The picture is {output}.")
