"""`harklet build`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from harklet_host.cli import options
from harklet_host.errors import HarkletError
from harklet_host.files import check_writable, write_atomically

if TYPE_CHECKING:
    from harklet_host.compiler.ngram.language import Dictation


@click.command()
@click.argument("grammar", required=False)
@click.option("-o", "--output", metavar="X.hark", help="[default: the input's name, with .hark]")
@options.board
@options.model
@options.lists
@click.option("--usage", metavar="LOG", help="Favour what a log of `monitor --json` shows is said.")
@options.dictation
def command(
    grammar: str | None,
    output: str | None,
    board: str,
    model: str | None,
    lists: options.ListFiles,
    usage: str | None,
    dictation: "Dictation | None",
) -> None:
    """Write the table that a board runs: a model, and the graph of GRAMMAR.

    With --text in place of GRAMMAR, the table takes dictation. With both, the text is a sample of
    what is said at the grammar's <DICTATION>.
    """
    if not grammar and not dictation:
        raise click.UsageError("give a GRAMMAR, or --text FILE for dictation")
    from harklet_host.compiler import building, profiles
    from harklet_host.compiler.lists.given import with_files

    target = Path(output or Path(building.source_of(grammar, dictation)).stem + ".hark")
    check_writable(output or target)
    if target.is_file() and target.stat().st_size and not building.is_table(target):
        raise HarkletError(f"{target} is not a table, so it is left alone; choose another -o")
    table = building.build(
        grammar, board, model, dictation=dictation, usage=usage, report=options.tell
    )
    table = with_files(table, lists, board)
    write_atomically(target, table)
    room = profiles.load(board).max_table_bytes
    options.tell(f"Wrote {target}: {len(table):,} bytes, of {room:,} that fit the board {board}.")
