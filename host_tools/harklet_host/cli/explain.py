"""`harklet explain`"""

from pathlib import Path

import click

from harklet_host.cli import options


@click.command()
@options.target
@click.argument("file", metavar="AUDIO")
@click.option("-o", "--output", metavar="FILE", help="The picture.  [default: NAME.explained.png]")
@options.sensitivity
@options.pause
def command(
    target: options.Target, file: str, output: str | None, sensitivity: float, pause_ms: int | None
) -> None:
    """Say why a recording was, or was not, understood, and draw what was heard in it."""
    from harklet_host.cli import pictures
    from harklet_host.explanation import picture, verdict

    output = output or f"{Path(file).stem}.explained.png"
    pictures.check_output(output)
    table = target.table()
    samples, rate = verdict.read_recording(file)
    explanation = verdict.explain(table, samples, rate, sensitivity, pause_ms)
    click.echo("\n".join(explanation.sentences))
    pictures.save(picture.draw(samples, rate, explanation), output)
    options.tell(f"The picture is {output}.")
