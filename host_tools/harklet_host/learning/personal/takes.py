"""A user's recordings with what is said in them, from a manifest or from folders."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harklet_host import audio
from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.written import trim
from harklet_host.errors import HarkletError
from harklet_host.evaluation import manifest
from harklet_host.evaluation.phrases import Words
from harklet_host.files import FilePath
from harklet_host.learning.personal import loudness
from harklet_host.model import filters

Report = Callable[[str], None]

STEP_SECONDS = filters.HOP * filters.FRAMES_PER_STEP / filters.RATE
MAX_SECONDS = 40
_MAX_OTHER_SECONDS = 120  # what is used of each recording of other sounds
_AUDIO_ENDINGS = {".wav", ".flac", ".ogg", ".mp3", ".opus", ".aif", ".aiff", ".m4a"}
_PIECE_SECONDS = 2
_FEWEST_STEPS = 10
_MARGIN_SECONDS = 0.35  # of the room's own sound, kept on each side of the speech
_PAUSE_IN_A_WORD, _PAUSE_IN_A_SENTENCE = 0.25, 1.5


@dataclass(frozen=True, eq=False)
class Take:
    """No `words` means other sounds, which are no command. `speech` is a span of `samples`."""

    name: str
    words: Words
    samples: audio.Samples
    rate: int
    speech: slice

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def seconds(self) -> float:
        return float((self.speech.stop - self.speech.start) / self.rate)

    @property
    def steps(self) -> float:
        """Of its speech, to divide scores by. A very short take counts as longer."""
        return max(self.seconds / STEP_SECONDS, _FEWEST_STEPS)


def written_words(text: str) -> Words:
    """As a grammar gives them to a model of a user's own words: in any script, as spelled."""
    return tuple(word for token in text.split() if (word := trim(token).casefold()))


def make_take(name: str, words: Words, samples: audio.Samples, rate: int = audio.RATE) -> Take:
    if not words:
        return Take(name, words, samples, rate, slice(0, len(samples)))
    pause = _PAUSE_IN_A_WORD if len(words) == 1 else _PAUSE_IN_A_SENTENCE
    speech = loudness.speech_span(samples, rate, pause)
    margin = round(_MARGIN_SECONDS * rate)
    start = max(speech.start - margin, 0)
    kept = samples[start : speech.stop + margin]
    return Take(name, words, kept, rate, slice(speech.start - start, speech.stop - start))


def read_takes(source: FilePath, as_written: bool, report: Report) -> list[Take]:
    """The takes that are fit to learn from. `report` is told of each that is not.

    Their words are `as_written` for a model of a user's own words, and else as spoken in English.
    """
    takes = []
    for entry in _entries(Path(source)):
        no_command = entry.labelled and entry.intent is None
        if entry.text is None and not no_command:
            raise HarkletError(f'{entry.where}: there is no "text"; give the words that are said')
        text = "" if no_command and as_written else entry.text or ""
        try:
            words = written_words(text) if as_written else tuple(lexicon.spoken(text))
        except HarkletError as error:
            raise HarkletError(f"{entry.where}: {error}") from error
        try:
            takes.append(read_take(entry.audio, words, report))
        except HarkletError as error:
            report(f"Left out: {error}.")
    if not any(take.words for take in takes):
        raise HarkletError(f"{source} holds no usable recording of words")
    return takes


def read_take(path: FilePath, words: Words, report: Report) -> Take:
    if not os.path.exists(path):
        raise HarkletError(f"{path} is missing")
    rate = audio.listening_rate(path)
    samples = _beginning(path, rate, (MAX_SECONDS if words else _MAX_OTHER_SECONDS) * rate + 1)
    if words:
        if len(samples) > MAX_SECONDS * rate:
            raise HarkletError(f"{path} is over {MAX_SECONDS} s long; cut it into sentences")
        if loudness.is_silent(samples, rate):
            raise HarkletError(f"{path} is silent, or holds only noise; record it again")
        if loudness.is_clipped(samples, rate):
            report(f"{path} is clipped. It is used, but a quieter take would be better.")
    return make_take(str(path), words, samples, rate)


def _beginning(path: FilePath, rate: int, most: int) -> audio.Samples:
    blocks, count = [], 0
    for block in audio.stream(path, rate):
        blocks.append(block)
        if (count := count + len(block)) >= most:
            break
    return np.concatenate(blocks)[:most]


def _entries(source: Path) -> list[manifest.Entry]:
    if not source.is_dir() or (source / "manifest.jsonl").exists():
        return manifest.read(source)
    entries = list(_in_folders(source))
    if not entries:
        raise HarkletError(
            f"{source} has no manifest.jsonl, and no folders of recordings; "
            f"put the takes of each phrase in a folder of its name, like {source / 'lights on'}"
        )
    return entries


def _in_folders(source: Path) -> Iterator[manifest.Entry]:
    """A folder's name is what is said in it. One that starts with _ holds other sounds."""
    for file in sorted(source.glob("*/**/*")):
        folder, *_ = parts = file.relative_to(source).parts
        hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
        if file.suffix.lower() in _AUDIO_ENDINGS and not hidden:
            text = "" if folder.startswith("_") else folder.replace("_", " ")
            yield manifest.Entry(file, text, where=str(source / folder))


def pieces(takes: list[Take]) -> list[Take]:
    """The takes, with those of other sounds cut to about the length of a command."""
    cut = [take for take in takes if take.words]
    for take in takes:
        if not take.words:
            count = max(round(take.seconds / _PIECE_SECONDS), 1)
            parts = np.array_split(take.samples, count)
            cut += [replace(take, samples=part, speech=slice(0, len(part))) for part in parts]
    return cut


def stratified_folds(takes: list[Take], count: int) -> list[list[Take]]:
    """For cross-validation: the takes of each text are spread over all the folds."""
    places = {take: n for n, take in enumerate(sorted(takes, key=lambda take: take.words))}
    return [[take for take in takes if places[take] % count == fold] for fold in range(count)]
