"""`python -m benchmarks.speakers MODEL CORPORA` measures a model by group of held-out speakers.

A recording of up to eleven words is right if it is accepted, word for word, among about forty
phrases, three of which differ from it in one word.
"""

import csv
import random
from collections import defaultdict
from pathlib import Path

import click

from harklet_host import api, audio, resources
from harklet_host.compiler import lexicon
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.evaluation.summary import share
from harklet_host.learning.shipped.recipe import Recipe
from harklet_host.model.acoustic import Model

_MOST_RECORDINGS = 200


def _sexes(corpora: Path) -> dict[str, str]:
    """Common Voice's speakers, as they described themselves."""
    return {
        row["client_id"][:12]: row.get("gender", "").split("_")[0]
        for listing in corpora.rglob("validated.tsv")
        for row in csv.DictReader(
            listing.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    }


@click.command()
@click.argument("name")
@click.argument("corpora", type=click.Path(exists=True, path_type=Path))
def main(name: str, corpora: Path) -> None:
    model, rng, sexes = Model.load(name), random.Random(1), _sexes(corpora)
    groups = defaultdict(list)
    for corpus, utterance in Recipe.read(resources.models() / "small.toml").unheard(corpora):
        words = tuple(lexicon.spoken(utterance.text))
        if len(words) <= 11:
            group = f"{corpus.layout} {sexes.get(utterance.speaker, '')}"
            groups[group].append((utterance.audio, words))
    vocabulary = sorted({w for group in groups.values() for _, words in group for w in words})
    for group, speech in sorted(groups.items()):
        chosen, right = rng.sample(speech, min(len(speech), _MOST_RECORDINGS)), 0
        for at in range(0, len(chosen), 10):
            phrases = []
            for _, words in chosen[at : at + 10]:
                n = rng.randrange(len(words))
                for word in (words[n], *rng.sample(vocabulary, 3)):
                    phrases.append((*words[:n], word, *words[n + 1 :]))
            table = phrases_table(phrases, model)
            for path, words in chosen[at : at + 10]:
                heard = api.recognize(table, audio.read(path))
                right += [command.text for command in heard] == [" ".join(words)]
        print(f"{group}: {share(right, len(chosen))}")


if __name__ == "__main__":
    main()
