"""`harklet record`"""

import sys
from pathlib import Path

import click

from harklet_host.cli import board_options, options
from harklet_host.errors import HarkletError

_MOST_PROMPTS = 1000


@click.command()
@options.grammar
@click.option("-o", "--output", metavar="DIR", help="[default: the grammar's name, with -takes]")
@click.option("--takes", type=click.IntRange(0, 50), default=5, help="Of each word.")
@click.option(
    "--sentences",
    type=click.IntRange(0, _MOST_PROMPTS),
    default=0,
    help="The fewest prompts in all. For harklet adapt, try --takes 1 --sentences 40.",
)
@click.option(
    "--other",
    type=click.IntRange(0, 50),
    default=3,
    help="Takes of other talk, from which harklet train learns what to ignore.",
)
@click.option("--seconds", type=options.Number(1, 30), help="Of a take.  [default: by its words]")
@click.option("--device", metavar="NAME", help="Part of the name of this computer's microphone.")
@click.option("--from-board", is_flag=True, help="Use the board's microphone. --port implies it.")
@board_options.port
def command(
    grammar: str,
    output: str | None,
    takes: int,
    sentences: int,
    other: int,
    seconds: float | None,
    device: str | None,
    from_board: bool,
    port: str | None,
) -> None:
    """Record your own voice for `harklet train` or `harklet adapt`, prompted by GRAMMAR.

    Run it again to resume: only what is lacking is asked for, and no take is replaced.
    """
    if device and (from_board or port):
        raise click.UsageError("--device is for this computer's microphone, not a board's")
    from harklet_host.board import microphone
    from harklet_host.compiler import building
    from harklet_host.compiler.grammar import load
    from harklet_host.learning.personal import prompts, recording

    if building.is_table(grammar):
        raise HarkletError(f"{grammar} is already built; give its grammar instead")
    path = Path(output or Path(grammar).stem + "-takes")
    if path.exists() and not path.is_dir():
        raise HarkletError(f"{path} is a file; give -o a folder")
    folder = recording.Folder(path)
    said = folder.said(options.tell)
    automaton = load(grammar, as_written=True).automaton
    wanted = prompts.choose(automaton, filter(None, said), takes, sentences)
    wanted += [recording.OTHER_TALK] * (other - said.count(recording.OTHER_TALK))
    added = 0
    if wanted:
        source = (
            microphone.from_board(port) if from_board or port else microphone.from_computer(device)
        )
        with source as recorder:
            added = recording.run(wanted, folder, recorder, _ask, options.tell, seconds)
    options.tell(f"{path} has {len(said) + added} takes.")
    if added < len(wanted):
        options.tell(f"Run this again for the other {len(wanted) - added}.")
    else:
        options.tell(f"Next: harklet train {path} -o my.model, or harklet adapt {path} -o my.model")


def _ask(prompt: str) -> str:
    click.echo(prompt + " ", nl=False, err=True)
    return sys.stdin.readline() or "q"
