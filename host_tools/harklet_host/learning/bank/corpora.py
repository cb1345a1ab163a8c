"""Readers for speech corpora, each in the layout that its publisher ships."""

import csv
import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

TEST_SPEAKERS = frozenset({"61", "121", "237", "908", "1089", "1284", "4446", "7021"})


def held_out(speaker: str) -> bool:
    """Whether the shipped models never hear a speaker: one in twenty, and the test speakers."""
    return speaker in TEST_SPEAKERS or (speaker != "" and zlib.crc32(speaker.encode()) % 20 == 0)


@dataclass(frozen=True)
class Utterance:
    """One recording and what is said in it. `speaker` is empty where it is not known."""

    audio: Path
    text: str
    speaker: str = ""


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def librispeech(root: Path) -> Iterator[Utterance]:
    for transcript in sorted(root.rglob("*.trans.txt")):
        for line in _lines(transcript):
            key, text = line.split(" ", 1)
            yield Utterance(transcript.parent / f"{key}.flac", text, key.split("-")[0])


def _common_voice_listing(listing: Path) -> Iterator[Utterance]:
    for row in csv.DictReader(_lines(listing), delimiter="\t", quoting=csv.QUOTE_NONE):
        audio = listing.parent / "clips" / row["path"]
        yield Utterance(audio, row["sentence"], row["client_id"][:12])


def common_voice(root: Path) -> Iterator[Utterance]:
    """Validated clips of any release: the first lists them in CSV, later ones in TSV."""
    for listing in sorted(root.rglob("validated.tsv")):
        yield from _common_voice_listing(listing)
    for listing in sorted(root.rglob("cv-valid-*.csv")):
        for row in csv.DictReader(_lines(listing)):
            yield Utterance(listing.parent / row["filename"], row["text"])


def common_voice_invalidated(root: Path) -> Iterator[Utterance]:
    """The clips that listeners voted down: muffled, misread or hard to follow."""
    for listing in sorted(root.rglob("invalidated.tsv")):
        yield from _common_voice_listing(listing)


def speechocean(root: Path) -> Iterator[Utterance]:
    for line in _lines(root / "train/text") + _lines(root / "test/text"):
        key, text = line.split(None, 1)
        yield Utterance(root / f"WAVE/SPEAKER{key[1:5]}/{key}.WAV", text, key[1:5])


def arctic(root: Path) -> Iterator[Utterance]:
    for prompts in sorted(root.glob("cmu_us_*_arctic/etc/txt.done.data")):
        voice = prompts.parents[1]
        for key, text in re.findall(r'\( (\w+) "(.*)" \)', prompts.read_text(encoding="utf-8")):
            yield Utterance(voice / f"wav/{key}.wav", text, voice.name.split("_")[2])


def an4(root: Path) -> Iterator[Utterance]:
    """The training part alone. A lone letter is spelled, so "a" gets its letter's name."""
    keys = _lines(root / "etc/an4_train.fileids")
    for key, line in zip(keys, _lines(root / "etc/an4_train.transcription"), strict=True):
        text = re.sub(r"\bA\b", "A.", re.sub(r"</?s>|\(.*\)", "", line))
        yield Utterance(root / f"wav/{key}.wav", text, key.split("/")[1])


def prompted(root: Path) -> Iterator[Utterance]:
    """One speaker's WAV files, each with its text in a file of the same name."""
    for prompt in sorted(root.rglob("*.txt")):
        yield Utterance(prompt.with_suffix(".wav"), prompt.read_text(encoding="utf-8"), root.name)


def speech_commands(root: Path) -> Iterator[Utterance]:
    """Every speaker outside the corpus's own test split, which it defines by a hash."""
    most = 2**27 - 1
    for audio in sorted(root.glob("*/*_nohash_*.wav")):
        speaker = audio.name.split("_")[0]
        percent = int(hashlib.sha1(speaker.encode()).hexdigest(), 16) % (most + 1) * 100 / most
        if not 10 <= percent < 20:
            yield Utterance(audio, audio.parent.name, speaker)


def is_audio(name: str) -> bool:
    return name.lower().endswith((".wav", ".flac", ".ogg", ".mp3"))


def sounds(root: Path) -> Iterator[Utterance]:
    """Noise, music or untranscribed talk: every audio file below `root`."""
    for audio in sorted(root.rglob("*")):
        if is_audio(audio.name):
            yield Utterance(audio, "")


READERS: dict[str, Callable[[Path], Iterator[Utterance]]] = {
    reader.__name__: reader
    for reader in (
        librispeech,
        common_voice,
        common_voice_invalidated,
        speechocean,
        arctic,
        an4,
        prompted,
        speech_commands,
        sounds,
    )
}


def read(layout: str, root: Path) -> list[Utterance]:
    """The utterances whose audio is present, so that part of a corpus will do."""
    # A Mac leaves a hidden file of the same ending beside each one that it copies.
    return [u for u in READERS[layout](root) if u.audio.exists() and u.audio.name[0] != "."]
