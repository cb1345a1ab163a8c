"""Figures for `harklet train` in another language, by the firmware's recogniser.

    python -m benchmarks.own_words SHARED --run 2 0 --run 2,4,6 2

Twelve of the sixteen words in SHARED/speech/arabic are taught, from five takes by each teacher.
The other four must be refused. It needs the speech bank, unless the scorer is --classic.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click
import numpy as np

from benchmarks.speech import ROOM_SNR_DB, Clip, Speech, read_listing
from harklet_host import api, audio
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.learning.bank_cache import kept_bank
from harklet_host.learning.classic.training import train
from harklet_host.learning.own_words.teaching import teach
from harklet_host.learning.personal.takes import make_take
from harklet_host.model.acoustic import Model

_TAKES = 5
_TALK_IN_A_ROW = 20  # recordings


def _speaker(clip: Clip) -> str:
    return clip.entry.audio.stem.split("-")[1]


def _is_early(clip: Clip) -> bool:
    return int(clip.entry.audio.stem.split("-")[2]) <= _TAKES


def taught_words(clips: Sequence[Clip], fold: int) -> list[str]:
    words = sorted({str(clip.entry.text) for clip in clips})
    return [word for number, word in enumerate(words) if number % 4 != fold]


def figures(model: Model, speech: Speech, teachers: Sequence[str]) -> Iterator[str]:
    words = model.units.own_words
    table, noise = phrases_table([(word,) for word in words], model), speech.kitchen(ROOM_SNR_DB, 0)

    def right(clips: Sequence[Clip], far: bool) -> str:
        count = 0
        for number, clip in enumerate(clips):
            samples = clip.samples
            if far:
                samples = noise.add_to(speech.in_a_room(np.pad(samples, audio.RATE // 2), number))
            heard = [command.text for command in api.recognize(table, samples)]
            count += heard == [clip.entry.text] * (clip.entry.text in words)
        return f"{count / len(clips):.1%}"

    clips = speech.clips("arabic")
    known = [clip for clip in clips if clip.entry.text in words]
    for name, own in {
        "their other takes": [c for c in known if _speaker(c) in teachers and not _is_early(c)],
        "strangers": [clip for clip in known if _speaker(clip) not in teachers],
        "other words refused": [clip for clip in clips if clip.entry.text not in words],
    }.items():
        yield f"{name}: {right(own, False)} of {len(own)}; in a room, {right(own, True)}"


def in_talk(model: Model, listing: Path, hours: float) -> str:
    table = phrases_table([(word,) for word in model.units.own_words], model)
    rows = read_listing(listing)
    paths = (rows[number]["path"] for number in np.random.default_rng(0).permutation(len(rows)))
    commands, heard = 0, 0.0
    while heard < hours and (some := list(islice(paths, _TALK_IN_A_ROW))):
        samples = np.concatenate([audio.read(path) for path in some])
        commands += len(api.recognize(table, samples))
        heard += len(samples) / audio.RATE / 3600
    return f"{commands} commands in {heard:.1f} h of other talk"


@click.command(help=__doc__)
@click.argument("shared", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--run",
    "runs",
    type=(str, click.IntRange(0, 3)),
    multiple=True,
    required=True,
    help="The teachers, from 1 to 6; and the fold, which chooses the four other words.",
)
@click.option("--talk", type=click.Path(exists=True, path_type=Path), help="A .tsv of other talk.")
@click.option("--hours", default=1.0, help="Of that talk, for each model.")
@click.option("--model", "base", default="small", show_default=True, help="The shipped model.")
@click.option("--classic", is_flag=True)
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="A folder for models.")
def main(
    shared: Path,
    runs: Sequence[tuple[str, int]],
    talk: Path | None,
    hours: float,
    base: str,
    classic: bool,
    keep: Path | None,
) -> None:
    speech, bank = Speech(shared), None if classic else kept_bank(None, click.echo)
    if not (bank or classic):
        raise click.UsageError("there is no speech bank; set HARKLET_CORPORA")
    clips = speech.clips("arabic")
    for group, fold in runs:
        speakers, words = group.split(","), taught_words(clips, fold)
        takes = [
            make_take(clip.entry.audio.name, (str(clip.entry.text),), clip.samples)
            for clip in clips
            if _speaker(clip) in speakers and _is_early(clip) and clip.entry.text in words
        ]
        began = time.process_time()
        trained = teach(takes, Model.load(base), bank, click.echo) if bank else train(takes)
        click.echo(f"taught by {group}, fold {fold}: {time.process_time() - began:.0f} s of CPU")
        if keep:
            trained.model.save(keep / f"{group}-{fold}.model")
        rows = [*trained.lines(), *figures(trained.model, speech, speakers)]
        for row in rows + ([in_talk(trained.model, talk, hours)] if talk else []):
            click.echo(f"  {row}")


if __name__ == "__main__":
    main()
