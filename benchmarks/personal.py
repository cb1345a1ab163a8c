"""Figures for learning from a user, by the firmware's recogniser, on speech not trained on.

    python -m benchmarks.personal CORPORA [one] [many] [adapt] [curve] [pronounce]

CORPORA holds speech_commands/, speechocean762/ and LibriSpeech/ as they are published.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from harklet_host import api, audio
from harklet_host.compiler import lexicon
from harklet_host.errors import HarkletError
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.learning.adapting import pronouncing
from harklet_host.learning.adapting import voice as adaptation
from harklet_host.learning.bank import corpora
from harklet_host.learning.bank.corpora import TEST_SPEAKERS, Utterance, held_out
from harklet_host.learning.bank_cache import SpeechBank, kept_bank
from harklet_host.learning.classic.training import train
from harklet_host.learning.own_words.teaching import teach
from harklet_host.learning.personal.takes import Take, make_take, read_take
from harklet_host.learning.personal.trials import word_errors
from harklet_host.model.acoustic import Model

Rows = Iterator[str]

ONE_VOICE_WORDS = ("down", "eight", "five", "go", "left", "one", "right", "up", "zero")
MANY_VOICES_WORDS = ("bed", "cat", "down", "happy", "left", "no", "right", "stop", "up", "yes")


@dataclass(frozen=True)
class Setting:
    """Of the speakers, one in `every` is used."""

    corpora: Path
    model: Model
    every: int
    bank: SpeechBank | None

    def trained(self, takes: list[Take]) -> Model:
        return (teach(takes, self.model, self.bank) if self.bank else train(takes)).model

    def speakers(self, layout: str, folder: str) -> dict[str, list[Utterance]]:
        found = defaultdict(list)
        for utterance in corpora.read(layout, self.corpora / folder):
            found[utterance.speaker].append(utterance)
        return dict(sorted(found.items()))


def _takes(utterances: Sequence[Utterance]) -> list[Take]:
    """Less those that `harklet train` would leave out as silent."""
    takes = []
    for utterance in utterances:
        words = tuple(lexicon.spoken(utterance.text))
        try:
            takes.append(read_take(utterance.audio, words, lambda line: None))
        except HarkletError:
            continue
    return takes


def _score(model: Model, words: Sequence[str], clips: Sequence[Utterance]) -> Counter[str]:
    """Whole clips, at the default settings."""
    table = phrases_table([(word,) for word in words], model)
    tally: Counter[str] = Counter()
    for clip in clips:
        heard = [command.text for command in api.recognize(table, clip.audio)]
        if clip.text in words:
            tally.update(said=1, right=int(heard == [clip.text]), missed=int(not heard))
        else:
            tally.update(other=1, refused=int(not heard))
    return tally


def _told(tally: Counter[str]) -> str:
    said, other = max(tally["said"], 1), tally["other"]
    told = f"{tally['right'] / said:.1%} right and {tally['missed'] / said:.1%} missed of {said}"
    if other:
        told += f"; {tally['refused'] / other:.1%} of {other} other words refused"
    if tally["talk"]:
        told += f"; {tally['false']} commands in {tally['talk']} read sentences"
    return told


def one(setting: Setting) -> Rows:
    """The corpus has five takes of a word by one speaker, so four teach and the fifth is tested."""
    total: Counter[str] = Counter()
    rates: list[int] = []
    seconds = []
    talk = _talk(setting)
    full = [
        clips
        for clips in setting.speakers("speech_commands", "speech_commands").values()
        if all(sum(clip.text == word for clip in clips) >= 5 for word in ONE_VOICE_WORDS)
    ]
    for clips in full[1::2][:: setting.every]:  # the other half served to choose the method
        tested = [[c for c in clips if c.text == word][len(rates) % 5] for word in ONE_VOICE_WORDS]
        rest = [clip for clip in clips if clip not in tested]
        taught = [c for word in ONE_VOICE_WORDS for c in [c for c in rest if c.text == word][:4]]
        began = time.process_time()
        model = setting.trained([make_take("", (c.text,), audio.read(c.audio)) for c in taught])
        seconds.append(time.process_time() - began)
        others = [clip for clip in rest if clip.text not in ONE_VOICE_WORDS]
        tally = _score(model, ONE_VOICE_WORDS, tested + others)
        total += tally
        total += _in_talk(model, ONE_VOICE_WORDS, talk[len(rates) :: len(full) // 2])
        rates.append(round(100 * tally["right"] / tally["said"]))
    yield f"one voice, {len(rates)} speakers: {_told(total)}"
    yield f"  by speaker, in percent: {sorted(rates)}; {np.median(seconds):.0f} s of CPU to train"


def many(setting: Setting) -> Rows:
    """Speakers are split by the last digit of their ids. Those from a to c chose the method."""
    speakers = setting.speakers("speech_commands", "speech_commands")

    def pick(digits: str, words: Sequence[str], each: int) -> list[Utterance]:
        clips = [c for name, own in speakers.items() if name[-1] in digits for c in own]
        random.Random(0).shuffle(clips)
        return [c for word in words for c in [c for c in clips if c.text == word][:each]]

    began = time.process_time()
    takes = _takes(pick("0123456789", MANY_VOICES_WORDS, 150))
    model = setting.trained(takes)
    seconds = time.process_time() - began
    others = [word for word in ONE_VOICE_WORDS if word not in MANY_VOICES_WORDS]
    tested = pick("def", MANY_VOICES_WORDS, 80) + pick("def", others, 40)
    tally = _score(model, MANY_VOICES_WORDS, tested[:: setting.every])
    yield f"many voices: {_told(tally + _in_talk(model, MANY_VOICES_WORDS, _talk(setting)))}"
    table = phrases_table([(word,) for word in MANY_VOICES_WORDS], model)
    yield f"  {len(takes)} takes, {seconds:.0f} s of CPU to train; a table of {len(table):,} bytes"


def _talk(setting: Setting) -> list[Utterance]:
    return [clip for own in _readers(setting).values() for clip in own[: 20 // setting.every]]


def _in_talk(model: Model, words: Sequence[str], talk: Sequence[Utterance]) -> Counter[str]:
    table = phrases_table([(word,) for word in words], model)
    return Counter(talk=len(talk), false=sum(len(api.recognize(table, c.audio)) for c in talk))


def _readers(setting: Setting) -> dict[str, list[Utterance]]:
    speakers = setting.speakers("librispeech", "LibriSpeech")
    return {name: clips for name, clips in speakers.items() if name in TEST_SPEAKERS}


def adapt(setting: Setting) -> Rows:
    """As `harklet adapt` reports. A speaker has 20 sentences, so each fold learns from 13."""
    speakers = setting.speakers("speechocean", "speechocean762")
    unheard = [clips for name, clips in speakers.items() if held_out(name)][:: setting.every]
    results = [adaptation.adapt(setting.model, _takes(clips), setting.bank) for clips in unheard]
    before, after, words = np.sum([(r.errors_before, r.errors_after, r.words) for r in results], 0)
    kept = sum(result.gains for result in results)
    yield (
        f"adapting, {len(results)} non-native speakers, {words} words: {before / words:.1%} word "
        f"errors before, {after / words:.1%} after, {1 - after / before:.0%} fewer; {kept} kept"
    )


def curve(setting: Setting) -> Rows:
    """Native readers, as no non-native one that the models never heard speaks for long."""
    minutes = (0, 0.5, 1, 2, 4, 6)
    errors, words = np.zeros(len(minutes)), 0
    for clips in list(_readers(setting).values())[:: setting.every]:
        takes = _takes(random.Random(0).sample(clips, len(clips)))
        ends = np.cumsum([take.seconds for take in takes]) / 60
        first = int(np.searchsorted(ends, 1)) + 1
        tested, taught, ends = takes[:first], takes[first:], ends[first:] - ends[first - 1]
        vocabulary = {word for take in takes[: 4 * first] for word in take.words}
        for index, most in enumerate(minutes):
            part = taught[: np.searchsorted(ends, most) + 1]
            model = (
                adaptation.adapter_for(setting.model, part, setting.bank).adapt(part)
                if most
                else setting.model
            )
            count = word_errors(tested, vocabulary, model)
            errors[index] += count.rate * count.words
        words += count.words
    yield f"word errors against minutes of speech, in {words} words:"
    for most, wrong in zip(minutes, errors, strict=True):
        yield f"  {most:3} min  {wrong / words:5.1%}  {'#' * round(40 * wrong / errors.max())}"


def pronounce(setting: Setting) -> Rows:
    """Three takes by unheard speakers teach each word, with no spelling. Others' are tested."""
    speakers = setting.speakers("speech_commands", "speech_commands")
    clips = [clip for name, own in speakers.items() if held_out(name) for clip in own]
    random.Random(0).shuffle(clips)
    words = sorted({*ONE_VOICE_WORDS, *MANY_VOICES_WORDS})
    learned, tested = {}, []
    for word in words:
        own = [clip for clip in clips if clip.text == word]
        teachers = {clip.speaker for clip in own[:3]}
        learned[word] = [pronouncing.learn("", _takes(own[:3]), setting.model)]
        tested += [clip for clip in own if clip.speaker not in teachers][: 30 // setting.every]
    model = replace(setting.model, units=replace(setting.model.units, learned=learned))
    yield f"dictionary's pronunciations: {_told(_score(setting.model, words, tested))}"
    yield f"learned pronunciations: {_told(_score(model, words, tested))}"
    yield "  " + "; ".join(f"{word} {' '.join(ways[0])}" for word, ways in learned.items())


FIGURES: dict[str, Callable[[Setting], Rows]] = {
    figure.__name__: figure for figure in (one, many, adapt, curve, pronounce)
}


@click.command(help=__doc__)
@click.argument("folder", metavar="CORPORA", type=click.Path(exists=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(FIGURES)))
@click.option("--model", default="small", show_default=True, help="The shipped model to use.")
@click.option("--every", default=1, type=click.IntRange(1, 20), help="Use one in this many.")
@click.option("--no-bank", is_flag=True, help="As on a computer that has no speech bank.")
def main(folder: Path, names: Sequence[str], model: str, every: int, no_bank: bool) -> None:
    setting = Setting(
        folder, Model.load(model), every, None if no_bank else kept_bank(None, click.echo)
    )
    for name in names or FIGURES:
        for row in FIGURES[name](setting):
            click.echo(row)


if __name__ == "__main__":
    main()
