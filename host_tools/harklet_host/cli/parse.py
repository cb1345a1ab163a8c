"""`harklet parse`"""

import click

from harklet_host.cli import heard, options


@click.command()
@options.target
@click.argument("words", metavar="SENTENCE", nargs=-1, required=True)
@options.as_json
def command(target: options.Target, words: tuple[str, ...], as_json: bool) -> None:
    """Show what a typed SENTENCE means in GRAMMAR, or in a built table.

    It exits with an error if the grammar lacks the sentence.
    """
    from harklet.table import Table
    from harklet_host.compiler import building
    from harklet_host.compiler.grammar.matching import NotInGrammar, match
    from harklet_host.compiler.grammar.problems import printable
    from harklet_host.compiler.graph.readback import read_automaton
    from harklet_host.compiler.lists.given import names_in
    from harklet_host.compiler.lists.substitution import with_names_written_out

    as_written = False
    lists: dict[str, list[str]] = {}
    if building.is_table(target.grammar):
        table = Table(target.table())
        automaton, lists = read_automaton(table), names_in(table)
    else:
        loaded = building.load_for(
            target.grammar, building.choose_model(target.board, target.model)
        )
        automaton, as_written = loaded.automaton, loaded.vocabulary.as_written
        if automaton.lists or target.lists:  # the names are checked as a board would check them
            lists = names_in(Table(target.table()))
        else:
            for warning in loaded.warnings:
                options.tell(str(warning))
    try:
        meant = match(with_names_written_out(automaton, lists), " ".join(words), as_written)
    except NotInGrammar as error:
        raise NotInGrammar(printable(str(error))) from None
    fields = {**vars(meant), "confidence": 1.0, "start": 0.0, "end": 0.0}
    click.echo(heard.json_line(fields) if as_json else printable(heard.meaning(fields)))
