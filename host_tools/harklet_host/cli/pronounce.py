"""`harklet pronounce`"""

from collections.abc import Sequence
from dataclasses import replace

import click

from harklet_host.cli import model_options, options
from harklet_host.errors import HarkletError


@click.command()
@click.argument("word")
@options.recordings
@options.board
@model_options.base
@click.option("-o", "--output", metavar="X.model", help="Also write a model that knows the word.")
@model_options.force
def command(
    word: str, files: Sequence[str], board: str, model: str | None, output: str | None, force: bool
) -> None:
    """Learn how WORD sounds from two or three takes of it, and print a line for a grammar."""
    if output:
        model_options.check_output(output, force)
    from harklet_host.compiler import lexicon
    from harklet_host.compiler.building import choose_model
    from harklet_host.compiler.lexicon.written import is_foreign
    from harklet_host.learning.adapting.pronouncing import learn
    from harklet_host.learning.personal.takes import read_take, written_words

    words = written_words(word)
    if len(words) != 1 or not all(letter not in '"\\' and letter.isprintable() for letter in word):
        raise HarkletError(f"{word!r} is not one word; give the word first, then its takes")
    spoken = [] if is_foreign(word) else lexicon.spoken(word)
    if output and len(spoken) != 1:
        raise HarkletError(
            f"a model keeps only single words in English letters; leave out -o, and put the line "
            f"for '{word}' in the grammar"
        )
    takes = [read_take(file, words, options.tell) for file in files]
    start = choose_model(board, model)
    with model_options.compiling_notice():
        phones = learn(words[0], takes, start, options.tell)
    token = word if word.isalnum() else f'"{word}"'
    click.echo(f'{token} = "{" ".join(phones)}";')
    if output:
        units = replace(start.units, learned={**start.units.learned, spoken[0]: [phones]})
        replace(start, units=units).save(output, overwrite=force)
        options.tell(f"Wrote {output}. With --model {output}, no grammar needs that line.")
