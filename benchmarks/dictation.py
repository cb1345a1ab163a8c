"""`python -m benchmarks.dictation LISTING` measures dictation beside PocketSphinx.

LISTING is tab-separated, with the columns path, corpus, speaker and text. The rows whose corpus
is `test` are of speakers that no model was trained on. The rest give only their text.
"""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from harklet_host import audio
from harklet_host.compiler import building, lexicon, profiles
from harklet_host.compiler.migration import GRAPH_SECTIONS
from harklet_host.compiler.ngram import arpa
from harklet_host.compiler.ngram.backoff import LanguageModel
from harklet_host.compiler.ngram.language import Dictation
from harklet_host.compiler.ngram.ngrams import add_words, estimate, mix, restrict
from harklet_host.compiler.ngram.pruning import keep, rank
from harklet_host.compiler.ngram.replacement import free_speech
from harklet_host.compiler.ngram.sources import from_prose
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.outcomes import Outcome, hear_entry
from harklet_host.evaluation.summary import share, summarize
from harklet_host.evaluation.word_errors import count_word_errors, words_of
from harklet_host.learning.adapting.voice import adapter_for
from harklet_host.learning.personal.takes import make_take
from harklet_host.learning.tuning.subject import Subject
from harklet_host.model.acoustic import Model
from harklet_host.model.container import pack, unpack

from .accuracy import SPHINX_MEMORY
from .speech import Clip, read_listing
from .sphinx import PocketSphinx
from .tuned import Tuned

VOCABULARY = 850
PERPLEXITY = 66
_MOST_NGRAMS = 10_000  # more than any board holds
_UNSEEN_WORD = 1e-5  # the least probability of a word of the vocabulary


@dataclass(frozen=True)
class Task:
    tested: list[Entry]
    spare: list[Entry]  # the test speakers' other sentences
    blind: LanguageModel

    @property
    def sentences(self) -> list[list[str]]:
        return [words_of(str(entry.text)) for entry in self.tested]


def make_task(listing: Path) -> Task:
    """Sentences are taken, those of the commonest words first, until they hold the vocabulary."""
    rows = read_listing(listing)
    entries = [
        Entry(Path(r["path"]), r["text"], r["speaker"]) for r in rows if r["corpus"] == "test"
    ]
    said = {entry: words_of(str(entry.text)) for entry in entries}
    withheld = set(map(tuple, said.values()))
    others = from_prose(
        "\n\n".join(dict.fromkeys(r["text"] for r in rows if r["corpus"] != "test"))
    )
    text = [sentence for sentence in others.sentences if tuple(sentence) not in withheld]
    counts = Counter(word for sentence in text for word in sentence)
    vocabulary: set[str] = set()
    tested = []
    for entry in sorted(entries, key=lambda entry: -min(counts[word] for word in said[entry])):
        grown = vocabulary.union(said[entry])
        if len(grown) <= VOCABULARY and all(map(lexicon.known, said[entry])):
            vocabulary = grown
            tested.append(entry)
    blind = add_words(restrict(estimate(text), vocabulary), sorted(vocabulary), _UNSEEN_WORD)
    blind = keep(blind, rank(blind)[:_MOST_NGRAMS])
    return Task(tested, [entry for entry in entries if entry not in tested], blind)


class Builder:
    """Builds as `harklet build --text MODEL.arpa` does."""

    def __init__(self, model: Model, board: str, folder: Path) -> None:
        self.model = model
        self._profile = profiles.load(board)
        self.file = folder / "language.arpa"

    def __call__(self, language: LanguageModel) -> tuple[bytes, LanguageModel]:
        """The table and its pruned language model, which is also left in `file`."""
        self.file.write_text(arpa.to_text(language), encoding="utf-8")
        table, pruned = building.compile_dictation(
            free_speech(), Dictation([self.file]), self.model, self._profile, lambda line: None
        )
        self.file.write_text(arpa.to_text(pruned), encoding="utf-8")
        return table, pruned


def informed(task: Task, build: Builder) -> tuple[LanguageModel, float]:
    """The blind model, mixed with as much of the test sentences as gives PERPLEXITY when pruned."""
    seen = estimate(task.sentences)
    low, high = 0.05, 0.99
    while True:
        weight = math.sqrt(low * high)
        mixed = mix([task.blind, seen], [1 - weight, weight])
        perplexity = build(mixed)[1].perplexity(task.sentences)
        if abs(perplexity - PERPLEXITY) < 1.5 or high < 1.05 * low:
            return mixed, weight
        low, high = (weight, high) if perplexity > PERPLEXITY else (low, weight)


def adapted_models(task: Task, model: Model, sentences: int) -> dict[str | None, Model]:
    """For each speaker, as `harklet adapt` makes it from that many untested sentences."""
    models = {}
    for speaker in dict.fromkeys(entry.speaker for entry in task.tested):
        takes = [
            make_take(entry.audio.name, tuple(words_of(str(entry.text))), audio.read(entry.audio))
            for entry in [entry for entry in task.spare if entry.speaker == speaker][:sentences]
        ]
        seconds = sum(take.seconds for take in takes)
        click.echo(f"Adapting to {speaker}: {len(takes)} sentences, {seconds:.0f} s", err=True)
        models[speaker] = adapter_for(model, takes).adapt(takes)
    return models


def with_model(table: bytes, model: Model) -> bytes:
    """Adapting leaves a model's units as they were, so the graph still holds."""
    return pack(
        model.table_sections() + [each for each in unpack(table) if each[0] in GRAPH_SECTIONS]
    )


def scores(name: str, outcomes: Sequence[Outcome]) -> Iterator[tuple[str, str]]:
    summary = summarize(outcomes)
    yield f"Word error, {name}", str(summary.word_errors)
    yield f"Truth in the ten best, {name}", share(summary.truth_in_ten_best, summary.transcribed)


def sphinx_errors(task: Task, language: LanguageModel, file: Path) -> str:
    sounds = (audio.read(entry.audio) for entry in task.tested)
    clips = (Clip(entry, sound, sound) for entry, sound in zip(task.tested, sounds, strict=True))
    texts = PocketSphinx(SPHINX_MEMORY).transcribe(file, language.words, clips)
    return str(count_word_errors(zip(task.sentences, map(words_of, texts), strict=True)))


@click.command(context_settings={"show_default": True})
@click.argument("listing", type=click.Path(exists=True, path_type=Path))
@click.option("--board", default="pico2")
@click.option("--model", help="[default: the board's]")
@click.option("--sphinx/--no-sphinx", default=True, help="Measure PocketSphinx too.")
@click.option("--tuned", is_flag=True, help="Tune to the first language, and measure that alone.")
@click.option("--adapt", default=40, help="Sentences to adapt to each speaker with; 0 for none.")
@click.option("--every", type=click.IntRange(1), default=1, help="Hear one sentence in so many.")
@click.option("--save", type=click.Path(path_type=Path), help="Keep the first table, for bench.")
def main(
    listing: Path,
    board: str,
    model: str | None,
    sphinx: bool,
    tuned: bool,
    adapt: int,
    every: int,
    save: Path | None,
) -> None:
    """Measure dictation with a language model that saw the test sentences, and one that did not."""
    task = make_task(listing)
    speakers = {entry.speaker for entry in task.tested}
    print(f"{len(task.tested)} sentences of {len(speakers)} speakers")
    with tempfile.TemporaryDirectory() as folder:
        build = Builder(building.choose_model(board, model), board, Path(folder))
        mixed, weight = informed(task, build)
        if tuned:
            subject = Subject(None, Dictation([build.file]), profile := profiles.load(board))
            build.model = Tuned(model or profile.model).tuned_to(subject)
        task = replace(task, tested=task.tested[::every])
        adapted = adapted_models(task, build.model, adapt) if adapt else {}
        for title, language in (
            (f"With the test sentences mixed in, at a weight of {weight:.3f}", mixed),
            ("Without the test sentences", task.blind),
        )[: 1 if tuned else 2]:
            table, pruned = build(language)
            if save and language is mixed:
                save.write_bytes(table)
            print(f"\n{title}: {len(pruned.words)} words, {len(pruned.listed):,} n-grams, ", end="")
            print(f"perplexity {pruned.perplexity(task.sentences):.0f}, {len(table):,} bytes")
            rows = dict(scores("Harklet", [hear_entry(table, entry) for entry in task.tested]))
            if adapted:
                tables = {speaker: with_model(table, own) for speaker, own in adapted.items()}
                outcomes = [hear_entry(tables[entry.speaker], entry) for entry in task.tested]
                rows.update(scores("Harklet adapted", outcomes))
            if sphinx:
                rows["Word error, PocketSphinx"] = sphinx_errors(task, pruned, build.file)
            for name, value in rows.items():
                print(f"  {name}: {value}", flush=True)


if __name__ == "__main__":
    main()
