"""`harklet adapt`"""

import click

from harklet_host.cli import model_options, options


@click.command()
@click.argument("source", metavar="MANIFEST")
@model_options.output
@model_options.force
@options.board
@model_options.base
@model_options.kept_corpora
def command(
    source: str, output: str, force: bool, board: str, model: str | None, corpora: str | None
) -> None:
    """Fit a model to a voice and a microphone, from a few dozen sentences.

    MANIFEST is as for `harklet train`. The model may be a shipped one, or one of your own words.
    It is changed only if it then does better on takes that were held out.
    """
    model_options.check_output(output, force)
    from harklet_host.compiler.building import choose_model
    from harklet_host.learning.adapting.voice import adapt
    from harklet_host.learning.bank_cache import kept_bank
    from harklet_host.learning.personal.takes import read_takes

    start = choose_model(board, model)
    takes = read_takes(source, bool(start.units.own_words), options.tell)
    with model_options.compiling_notice():
        bank = None if start.units.own_words else kept_bank(corpora, options.tell)
        adapted = adapt(start, takes, bank, options.tell)
    adapted.model.save(output, overwrite=force)
    before, after, words = adapted.errors_before, adapted.errors_after, adapted.words
    click.echo(
        f"Word errors on held-out takes, in {words} words: "
        f"{before} before ({before / words:.1%}), {after} after ({after / words:.1%})."
    )
    click.echo(
        f"In copies with noise and rooms: {adapted.noisy_before}, then {adapted.noisy_after}."
    )
    if not adapted.gains:
        advice = "record more sentences" if before else "the model already hears these takes well"
        click.echo(f"There is no gain, so the model is left as it was: {advice}.")
    options.tell(f"Wrote {output}. Use it with --model {output}")
