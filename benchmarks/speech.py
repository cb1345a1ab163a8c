"""The test speech and its grammars, and the conditions that it is put through."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal

from harklet_host import audio
from harklet_host.evaluation import manifest
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.noise import Noise

WAKE_PHRASES = ("computer", "jarvis", "smart mirror")
NUMBER_WORDS = (
    "zero oh one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred thousand"
)
NUMBERS = f"public <number> = ({NUMBER_WORDS.replace(' ', ' | ')})+;"
KEYWORDS = ("americano", "cappuccino", "espresso", "latte", "mocha")
MISSING_WORDS = ("light", "twelve", "sixteen", "double", "soy", "small", "latte", "whole")
PLACES = {
    "first": ("= ", "<ask>"),
    "middle": ("[<options>] ", "<drink>"),
    "last": ("<extras>]", ";"),
}

ROOM_SNR_DB = 15
_TALKER_ROOM = "office-3m"
_AROUND_A_WORD = 3 * audio.RATE, 2 * audio.RATE  # samples of the talker, before and after

_read = cache(audio.read)


@dataclass(frozen=True)
class Clip:
    entry: Entry
    samples: audio.Samples
    clean: audio.Samples  # before noise was added
    rate: int = audio.RATE


@dataclass(frozen=True)
class Speech:
    """`folder` holds speech/ and grammars/. Of each set, one clip in `every` is used."""

    folder: Path
    every: int = 1

    def grammar(self, name: str) -> str:
        return (self.folder / f"grammars/{name}.gram").read_text(encoding="utf-8")

    def lamp_without_wake(self) -> str:
        return _replaced(r"<WAKE> = .*;", "", self.grammar("lamp"))

    def orders_without(self, drink: str) -> str:
        alternative = rf"(\[[^]]*\] )?{drink}"
        return _replaced(rf"{alternative} \| | \| {alternative}(?=;)", "", self.grammar("orders"))

    def orders_lacking(self, word: str) -> str:
        return _replaced(rf"{word} \| ", "", self.grammar("orders"))

    def orders_needing(self, words: str, place: str) -> str:
        """A grammar with one more slot, which no order fills. `place` is one of PLACES."""
        before, after = PLACES[place]
        more = f"{before} {words} {{more}} {after}"
        return _replaced(re.escape(before + after), more, self.grammar("orders"))

    def clips(self, name: str) -> list[Clip]:
        return _clips(manifest.read(self.folder / "speech" / name)[:: self.every])

    def numbers(self) -> list[Clip]:
        """The AN4 clips that hold only numbers."""
        entries = manifest.read(self.folder / "speech/an4")
        known = set(NUMBER_WORDS.split())
        return _clips([e for e in entries if known >= set(str(e.text).split())][:: self.every])

    def noisy_orders(self, snr_db: float, draw: int) -> Iterator[Clip]:
        noise = self.kitchen(snr_db, draw)
        return (replace(clip, samples=noise.add_to(clip.clean)) for clip in self.clips("orders"))

    def orders_in_rooms(self, draw: int) -> Iterator[Clip]:
        """Each in the next of the rooms, with the kitchen's noise."""
        noise = self.kitchen(ROOM_SNR_DB, draw)
        for number, clip in enumerate(self.clips("orders"), draw):
            far = self.in_a_room(clip.clean, number)
            yield replace(clip, samples=noise.add_to(far))

    def in_a_room(self, samples: audio.Samples, number: int) -> audio.Samples:
        rooms = sorted((self.folder / "speech/rooms").glob("*.flac"))
        return _convolved(samples, _read(rooms[number % len(rooms)]))

    def orders_beside_a_talker(self, snr_db: float, draw: int) -> Iterator[Clip]:
        talker = Noise(_talker(self.folder), snr_db, draw)
        return (replace(clip, samples=talker.add_to(clip.clean)) for clip in self.clips("orders"))

    def words_beside_a_talker(self, snr_db: float) -> Iterator[Clip]:
        """The ten words."""
        talker = Noise(_talker(self.folder), snr_db)
        for clip in self.clips("words"):
            if clip.entry.intent:
                padded = np.pad(clip.clean, _AROUND_A_WORD)
                yield Clip(clip.entry, talker.add_to(padded), padded)

    def joined_orders(self, snr_db: float, draw: int) -> list[Clip]:
        """Pieces of one stream. The noise runs on unchanged, and each order is scaled to it."""
        noise = self.kitchen(snr_db, draw)
        clips = self.clips("orders")
        ends = np.cumsum([len(clip.clean) for clip in clips])
        stretches = np.split(noise.stretch(int(ends[-1])), ends[:-1])
        mixes = [
            (stretch + clip.clean / noise.gain(clip.clean, stretch)).astype(np.float32)
            for clip, stretch in zip(clips, stretches, strict=True)
        ]
        scale = 32767 / max(32767, *(np.abs(mix).max() for mix in mixes))
        return [
            replace(clip, samples=audio.to_samples(scale * mix))
            for clip, mix in zip(clips, mixes, strict=True)
        ]

    def calls(self) -> Iterator[Clip]:
        """The orders as a telephone carries them, labelled with the keyword in each."""
        rate = audio.TELEPHONE_RATE
        band = signal.butter(8, (300, 3400), "bandpass", fs=rate, output="sos")
        for clip in self.clips("orders"):
            narrow = signal.sosfilt(band, audio.resample(clip.clean, audio.RATE, rate))
            route = drink_of(clip) if drink_of(clip) in KEYWORDS else None
            entry = replace(clip.entry, intent=route, slots=None)
            yield Clip(entry, audio.to_samples(narrow), clip.clean, rate)

    def kitchen(self, snr_db: float, draw: int) -> Noise:
        return Noise(_read(self.folder / "speech/kitchen.flac"), snr_db, draw)


def _convolved(samples: audio.Samples, response: audio.Samples) -> audio.Samples:
    """At the same peak."""
    sound = signal.oaconvolve(samples.astype(np.float32), response.astype(np.float32))
    return audio.to_samples(sound * (np.abs(samples).max() / (np.abs(sound).max() + 1e-9)))


@cache
def _talker(folder: Path) -> audio.Samples:
    sentences = [_read(entry.audio) for entry in manifest.read(folder / "speech/sentences")]
    levelled = np.concatenate([own * (16000 / np.abs(own).max()) for own in sentences])
    room = _read(folder / f"speech/rooms/{_TALKER_ROOM}.flac")
    return _convolved(audio.to_samples(levelled), room)


def drink_of(clip: Clip) -> str:
    return str((clip.entry.slots or {})["coffeeDrink"].split()[-1])


def read_listing(path: Path) -> list[dict[str, str]]:
    """A tab-separated file with a header. Its `path` column is relative to its folder."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [{**row, "path": str(path.parent / row["path"])} for row in rows]


def _clips(entries: list[Entry]) -> list[Clip]:
    return [Clip(entry, _read(entry.audio), _read(entry.audio)) for entry in entries]


def _replaced(pattern: str, new: str, grammar: str) -> str:
    changed, count = re.subn(pattern, new, grammar)
    if count != 1:
        raise ValueError(f"the grammar has {count} matches of {pattern}")
    return changed
