"""Makes the shipped language model, `--text general`, from the corpora's transcripts.

python -m harklet_host.learning.shipped.general_text LIBRISPEECH COMMON_VOICE models/general.arpa.gz
"""

import gzip
from pathlib import Path

import click

from harklet_host.compiler import lexicon
from harklet_host.compiler.ngram import arpa
from harklet_host.compiler.ngram.ngrams import restrict
from harklet_host.compiler.ngram.pruning import keep, rank
from harklet_host.compiler.ngram.sources import from_prose
from harklet_host.files import write_atomically
from harklet_host.learning.bank import corpora

WORDS = 2000
NGRAMS = 12000

_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("librispeech", type=_folder)
@click.argument("common_voice", type=_folder)
@click.argument("output")
def main(librispeech: Path, common_voice: Path, output: str) -> None:
    said = corpora.read("librispeech", librispeech) + corpora.read("common_voice", common_voice)
    texts = dict.fromkeys(each.text for each in said if not corpora.held_out(each.speaker))
    source = from_prose("\n\n".join(texts))
    often = source.frequencies()
    words = sorted(filter(lexicon.known, often), key=lambda word: -often[word])
    model = restrict(source.model, words[:WORDS])
    text = arpa.to_text(keep(model, rank(model)[:NGRAMS]))
    write_atomically(output, gzip.compress(text.encode(), mtime=0))
    click.echo(f"Learned from {sum(map(len, source.sentences)):,} words of text.", err=True)


if __name__ == "__main__":
    main()
