"""Finds corpora, noises and rooms in a folder, by the marks of their published layouts."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harklet_host.compiler import lexicon
from harklet_host.learning.bank import corpora

# For each layout: files that mark it, how many folders up its root is, and how often a recording
# is used beside one of LibriSpeech. Common Voice has the accents and microphones of users.
_MARKS = {
    "librispeech": ("*.trans.txt", 0, 1.0),
    "common_voice": ("validated.tsv cv-valid-*.csv", 0, 2.6),
    "speechocean": ("[0-9]" * 9 + ".WAV", 2, 0.8),
    "arctic": ("txt.done.data", 2, 0.5),
    "an4": ("an4_train.fileids", 1, 3.0),
    "speech_commands": ("*_nohash_*.wav", 1, 0.3),
}
_NOISE_FOLDER = re.compile(r"(.*[-_])?(noises?|music)_?|esc-\d+.*", re.IGNORECASE)
_LEAST_ENGLISH = 0.85  # of a corpus's words, which the dictionary must know
_WORDS_TRIED = 1000


@dataclass
class Found:
    speech: list[tuple[corpora.Utterance, float]] = field(default_factory=list)  # with weights
    noises: list[Path] = field(default_factory=list)
    rooms: list[Path] = field(default_factory=list)


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Through links too, but each folder once."""
    seen = set()
    for folder, inner, files in os.walk(root, followlinks=True):
        fresh = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        inner[:] = sorted(name for name in inner if fresh and name[0] != ".")
        if fresh:
            yield Path(folder), sorted(name for name in files if name[0] != ".")


def _is_english(said: list[corpora.Utterance]) -> bool:
    text = " ".join(each.text for each in said[:_WORDS_TRIED]).lower()
    words = re.findall(r"[^\W\d_]+", text)[:_WORDS_TRIED]
    return sum(bool(lexicon.known(word)) for word in words) >= _LEAST_ENGLISH * len(words)


def discover(root: Path, report: Callable[[str], None]) -> Found:
    """A recording that is there twice counts once."""
    found, roots = Found(), dict[tuple[str, Path], float]()
    for folder, files in _walk(root):
        for layout, (marks, up, weight) in _MARKS.items():
            if any(fnmatch.filter(files, mark) for mark in marks.split()):
                roots[layout, [folder, *folder.parents, folder, folder][up]] = weight
        found.rooms += (folder / name for name in fnmatch.filter(files, "air_*.mat"))
        if any(map(_NOISE_FOLDER.fullmatch, folder.relative_to(root).parts)):
            found.noises += (folder / name for name in files if corpora.is_audio(name))
    seen = set()
    for (layout, folder), weight in roots.items():
        try:
            said = corpora.read(layout, folder)
        except (OSError, ValueError, LookupError, AttributeError):
            report(f"Left out: {folder} is not all in the published layout of {layout}.")
            continue
        for each in said if _is_english(said) else ():
            if (key := (each.audio.name, each.speaker, each.text)) not in seen:
                seen.add(key)
                found.speech.append((each, weight))
    return found
