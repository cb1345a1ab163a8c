"""`harklet build`"""

from collections.abc import Sequence
from pathlib import Path

import click

from harklet_host.cli import options
from harklet_host.errors import HarkletError
from harklet_host.files import write_atomically


@click.command()
@click.argument("grammar", required=False)
@click.option("-o", "--output", metavar="X.hark", help="[default: the input's name, with .hark]")
@options.board
@options.model
@options.lists
@click.option("--usage", metavar="LOG", help="Favour what a log of `monitor --json` shows is said.")
@click.option(
    "--text",
    "texts",
    multiple=True,
    metavar="FILE",
    help="Dictation: sample prose, an ARPA model, or 'general'. Repeat it to mix several.",
)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    type=options.Number(0.001, 1000),
    help="The share of each --text, in turn.  [default: equal]",
)
@click.option("--words", metavar="FILE", help="Words to add to dictation, one on each line.")
@click.option(
    "--most-words", type=click.IntRange(1), help="The largest vocabulary.  [default: 1000]"
)
def command(
    grammar: str | None,
    output: str | None,
    board: str,
    model: str | None,
    lists: options.ListFiles,
    usage: str | None,
    texts: Sequence[str],
    weights: Sequence[float],
    words: str | None,
    most_words: int | None,
) -> None:
    """Write the table that a board runs: a model, and the graph of GRAMMAR.

    With --text in place of GRAMMAR, the table takes dictation. With both, the text is a sample of
    what is said at the grammar's <DICTATION>.
    """
    if not grammar and not texts:
        raise click.UsageError("give a GRAMMAR, or --text FILE for dictation")
    if not texts and (weights or words or most_words):
        raise click.UsageError("--weight, --words and --most-words need --text")
    from harklet_host.compiler import building, profiles
    from harklet_host.compiler.lists.given import with_files
    from harklet_host.compiler.ngram.language import MOST_WORDS, Dictation

    target = Path(output or Path(grammar or texts[0]).stem + ".hark")
    if target.is_file() and target.stat().st_size and not building.is_table(target):
        raise HarkletError(f"{target} is not a table, so it is left alone; choose another -o")
    dictation = Dictation(texts, weights, words, most_words or MOST_WORDS) if texts else None
    table = building.build(
        grammar, board, model, dictation=dictation, usage=usage, report=options.tell
    )
    table = with_files(table, lists, board)
    write_atomically(target, table)
    room = profiles.load(board).max_table_bytes
    options.tell(f"Wrote {target}: {len(table):,} bytes, of {room:,} that fit the board {board}.")
