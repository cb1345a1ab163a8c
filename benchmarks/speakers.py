"""`python -m benchmarks.speakers MODEL CORPORA` measures a model by group of held-out speakers.

A recording of up to eleven words is right if it is accepted, word for word, among about forty
phrases, three of which differ from it in one word.
"""

import csv
import random
from collections import defaultdict
from pathlib import Path

import click

from harklet_host import api, audio, lexicon, resources
from harklet_host.acoustics.model import Model
from harklet_host.calibration.trials import Said, Trial
from harklet_host.evaluation.summary import share
from harklet_host.training.recipe import TEST_SPEAKERS, Recipe, held_out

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
    for corpus in Recipe.read(resources.models() / "small.toml").speech:
        for utterance in corpus.read(corpora):
            if held_out(utterance.speaker) and utterance.speaker not in TEST_SPEAKERS:
                words = tuple(lexicon.spoken(utterance.text))
                if len(words) <= 11:
                    group = f"{corpus.layout} {sexes.get(utterance.speaker, '')}"
                    groups[group].append(Said(utterance.audio, words))
    vocabulary = sorted({w for group in groups.values() for said in group for w in said.words})
    for group, speech in sorted(groups.items()):
        chosen, right = rng.sample(speech, min(len(speech), _MOST_RECORDINGS)), 0
        for at in range(0, len(chosen), 10):
            phrases = []
            for said in chosen[at : at + 10]:
                n = rng.randrange(len(said.words))
                for word in (said.words[n], *rng.sample(vocabulary, 3)):
                    phrases.append((*said.words[:n], word, *said.words[n + 1 :]))
            table = Trial(phrases, [], anywhere=False).table(model)
            for said in chosen[at : at + 10]:
                heard = api.recognize(table, audio.read(said.audio))
                right += [command.text for command in heard] == [" ".join(said.words)]
        print(f"{group}: {share(right, len(chosen))}")


if __name__ == "__main__":
    main()
