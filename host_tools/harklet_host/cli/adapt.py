"""`harklet adapt`"""

import click

from harklet_host.cli import model_options, options


@click.command()
@click.argument("source", metavar="MANIFEST")
@model_options.output
@model_options.force
@options.board
@model_options.base
def command(source: str, output: str, force: bool, board: str, model: str | None) -> None:
    """Fit a model to a voice and a microphone, from a few dozen sentences.

    MANIFEST is as for `harklet train`. The model may be a shipped one, or one of your own words.
    """
    model_options.check_output(output, force)
    from harklet_host.compiler.building import choose_model
    from harklet_host.learning.adapting.voice import adapt
    from harklet_host.learning.personal.takes import read_takes

    start = choose_model(board, model)
    takes = read_takes(source, start.has_own_words, options.tell)
    with model_options.compiling_notice():
        adapted = adapt(start, takes, options.tell)
    adapted.model.save(output, overwrite=force)
    before, after, words = adapted.errors_before, adapted.errors_after, adapted.words
    click.echo(
        f"Word errors on held-out takes, in {words} words: "
        f"{before} before ({before / words:.1%}), {after} after ({after / words:.1%})."
    )
    if after >= before:
        advice = "record more sentences" if before else "the model already hears these takes well"
        click.echo(f"There is no gain: {advice}.")
    options.tell(f"Wrote {output}. Use it with --model {output}")
