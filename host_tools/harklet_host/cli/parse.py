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

    as_written = False
    if building.is_table(target.grammar):
        automaton = read_automaton(Table(target.table()))
    else:
        loaded = building.load_for(
            target.grammar, building.choose_model(target.board, target.model)
        )
        for warning in loaded.warnings:
            options.tell(str(warning))
        automaton, as_written = loaded.automaton, loaded.vocabulary.as_written
    try:
        meant = match(automaton, " ".join(words), as_written)
    except NotInGrammar as error:
        raise NotInGrammar(printable(str(error))) from None
    fields = {**vars(meant), "confidence": 1.0, "start": 0.0, "end": 0.0}
    click.echo(heard.json_line(fields) if as_json else printable(heard.meaning(fields)))
