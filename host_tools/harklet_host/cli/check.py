"""`harklet check`"""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from harklet_host.cli import options
from harklet_host.errors import HarkletError

if TYPE_CHECKING:
    from harklet_host.compiler.grammar.automaton import Automaton
    from harklet_host.compiler.refusals.hazards import Hazards

_MOST_HAZARDS = 10  # of each kind


@click.command()
@options.grammar
@click.option("--sentences", is_flag=True, help="Print just its sentences, one a line.")
@options.board
@options.model
@options.lists
def command(
    grammar: str, sentences: bool, board: str, model: str | None, lists: options.ListFiles
) -> None:
    """Explain GRAMMAR: its intents and slots, how its words are heard, what is easy to confuse,
    and whether it fits the board."""
    from harklet_host.compiler import building, profiles
    from harklet_host.compiler.grammar import report
    from harklet_host.compiler.lists.given import read_lists, with_files
    from harklet_host.compiler.lists.report import explain_lists
    from harklet_host.compiler.refusals.hazards import Hazards

    profile = profiles.load(board)
    if building.is_table(grammar):
        table = with_files(building.build(grammar, board, model), lists, board)
        _check_table(grammar, table, sentences, board)
        return
    chosen = building.choose_model(board, model)
    loaded = building.load_for(grammar, chosen)
    for warning in loaded.warnings:
        options.tell(str(warning))
    if sentences:
        _print_sentences(loaded.automaton)
        return
    _print([*report.explain(loaded), ""])
    if model is None:
        chosen = building.tuned_for(loaded, None, profile, options.tell) or chosen
    if not chosen.is_classic:
        _print_hazards(grammar, Hazards(loaded.automaton, chosen))
    table = building.table_for(loaded, chosen, profile, report=options.tell)
    table = with_files(table, lists, board)
    _print(explain_lists(table, read_lists(lists)[1]))
    size = len(table)
    _print(
        [
            f"It fits the board {profile.name}: {size:,} of {profile.max_table_bytes:,} bytes, "
            f"{chosen.size_bytes:,} of them for the model.",
            f"The largest rules: {loaded.largest_rules()}.",
        ]
    )


def _print_hazards(name: str, hazards: "Hazards") -> None:
    for warning in hazards.run_together()[:_MOST_HAZARDS]:
        options.tell(f"{name}: warning: {warning}. Reword one of them")
    if pairs := hazards.alike()[:_MOST_HAZARDS]:
        _print(["Alike to this model, which hears two different sounds as 1 apart:"])
        _print([*(f'  "{one}" and "{other}": {far:.1f}' for far, one, other in pairs), ""])


def _check_table(name: str, content: bytes, sentences: bool, board: str) -> None:
    from harklet.table import Table
    from harklet_host.compiler import profiles
    from harklet_host.compiler.grammar.report import explain_intents
    from harklet_host.compiler.graph.readback import read_automaton, slots_of
    from harklet_host.compiler.lists.report import explain_lists
    from harklet_host.compiler.room import needed_bytes

    automaton = read_automaton(Table(content))
    if sentences:
        _print_sentences(automaton)
        return
    _print([*explain_intents(name, automaton, slots_of(automaton)), "", *explain_lists(content)])
    needed, room = needed_bytes(content), profiles.load(board).max_table_bytes
    if needed > room:
        raise HarkletError(f"{name} needs {needed:,} bytes, and the board {board} has {room:,}")
    _print([f"It fits the board {board}: {len(content):,} of {room:,} bytes."])


def _print_sentences(automaton: "Automaton") -> None:
    from harklet_host.compiler.grammar.limits import OutOfSteps
    from harklet_host.compiler.grammar.sentences import Sentences

    try:
        sentences = Sentences(automaton)
    except OutOfSteps:
        raise HarkletError("the sentences overlap in too many ways to be listed") from None
    if sentences.count() is None:
        options.tell("There is no end to these sentences, so only the shortest are listed.")
    _print(sentences)


def _print(lines: Iterable[str]) -> None:
    from harklet_host.compiler.grammar.problems import printable

    safe = map(printable, lines)
    while batch := list(islice(safe, 1000)):  # a grammar may have millions of sentences
        click.echo("\n".join(batch))
