"""`harklet tune`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from harklet_host.cli import model_options, options
from harklet_host.errors import HarkletError

if TYPE_CHECKING:
    from harklet_host.compiler.ngram.language import Dictation


@click.command()
@click.argument("grammar", required=False)
@options.board
@model_options.base
@click.option("-o", "--output", metavar="X.model", help="[default: beside GRAMMAR]")
@model_options.force
@click.option(
    "--minutes",
    type=options.Number(0.01, 600),
    help="About how long to take, on two cores.  [default: 2 to 4; more for dictation]",
)
@model_options.corpora
@model_options.yes
@click.option("--takes", metavar="MANIFEST", help="Your own recordings, to learn from as well.")
@options.lists
@options.dictation
def command(
    grammar: str | None,
    board: str,
    model: str | None,
    output: str | None,
    force: bool,
    minutes: float | None,
    corpora: str | None,
    yes: bool,
    takes: str | None,
    lists: options.ListFiles,
    dictation: "Dictation | None",
) -> None:
    """Train the board's model to GRAMMAR, from its text alone.

    The result is kept beside GRAMMAR, where the other commands find it. With --text in place of
    GRAMMAR, the model is tuned to that dictation. After Ctrl-C, the same command goes on.
    """
    if not grammar and not dictation:
        raise click.UsageError("give a GRAMMAR, or --text FILE for dictation")
    from harklet_host.compiler import building, profiles, tuned
    from harklet_host.learning.personal.takes import read_takes
    from harklet_host.learning.tuning.pipeline import tune

    base = building.choose_model(board, model)
    subject = model_options.subject(grammar, dictation, board, base, lists)
    for warning in subject.grammar.warnings if subject.grammar else []:
        options.tell(str(warning))
    subject.table(base)  # one that does not fit is refused before the long work
    source = building.source_of(grammar, dictation)
    path = Path(output or tuned.path_beside(source, profiles.load(board).model))
    usual = building.choose_model(board, None).size_bytes
    if not output and not 0.8 * usual < base.size_bytes <= usual + 1000:
        raise HarkletError(f"{model} is not the size of the model of {board}; give --board, or -o")
    stale = not output and _is_stale(path, subject.fingerprint)
    model_options.check_output(output or str(path), force or stale)
    own = read_takes(takes, False, options.tell) if takes else []
    with model_options.compiling_notice():
        bank = model_options.speech_bank(corpora, yes)
        try:
            result = tune(subject, base, bank, own, minutes, options.tell)
        except KeyboardInterrupt:
            options.tell("\nStopped. The same command resumes from the last checkpoint.")
            raise click.exceptions.Exit(130) from None
    result.model.save(path)
    click.echo("\n".join(result.after.lines(result.before)))
    use = f"Use it with --model {path}" if output else f"Every command now uses it for {source}."
    options.tell(f"Wrote {path}. {use}")


def _is_stale(path: Path, fingerprint: str) -> bool:
    """Whether it is a model that was tuned to an earlier form of the grammar."""
    from harklet_host.model.acoustic import Model

    try:
        return Model.load(path).tuned_to not in ("", fingerprint)
    except HarkletError:
        return False
