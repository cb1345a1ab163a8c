"""The speech bank on a user's computer: made once from public corpora, and kept in their cache."""

import hashlib
import json
import os
import random
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from harklet_host import resources
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath
from harklet_host.learning.arrays import load_arrays, save_arrays
from harklet_host.learning.bank import corpora, download
from harklet_host.learning.bank.bank import Bank, Speech
from harklet_host.learning.bank.discovery import Found, discover
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_making import align_all, scorer_of, transcribed
from harklet_host.learning.scenes import rooms
from harklet_host.learning.scenes.maker import Surroundings
from harklet_host.model.acoustic import Model

Report = Callable[[str], None]

_FORMAT = 1
_MOST_WORDS = 550_000  # about 60 hours, so that a huge corpus does not take all day
_MOST_NOISES = 1000
_FEWEST_RECORDINGS = 20
_WELL_ALIGNED = 0.97  # the share that is kept
_UNHEARD_SHARE = 0.1
_WORDS_AN_HOUR = 9500


@dataclass(frozen=True)
class SpeechBank:
    """Training hears the `taught` voices. The `unheard` ones are kept for judging it."""

    name: str  # which differs with the corpora
    taught: Speech
    unheard: Speech
    words: Counter[str]
    surroundings: Surroundings

    @classmethod
    def load(cls, folder: Path) -> "SpeechBank":
        taught, unheard = (
            Speech(Store.load(folder / f"{part}.samples"), Bank.load(folder / f"{part}.npz"))
            for part in ("taught", "unheard")
        )
        noises = Store.load(folder / "noise.samples") if (folder / "noise.json").exists() else None
        measured = list(load_arrays(folder / "rooms.npz")["responses"])
        words = Counter(json.loads((folder / "words.json").read_bytes()))
        return cls(
            folder.name, taught, unheard, words, Surroundings(noises, taught.store, measured)
        )


def _folder() -> Path:
    return resources.cache() / f"bank-{_FORMAT}"


def kept_bank(folder: FilePath | None, report: Report) -> SpeechBank | None:
    """Of the corpora in `folder` or HARKLET_CORPORA; else the last one used, if there is one."""
    if folder := folder or os.environ.get("HARKLET_CORPORA"):
        if not Path(folder).expanduser().is_dir():
            raise HarkletError(f"there is no folder {folder}; give the one that holds the corpora")
        return _bank_of(Path(folder).expanduser().resolve(), report)
    banks = sorted(_folder().glob("*.bank"), key=os.path.getmtime)
    return _opened(banks[-1]) if banks else None


def speech_bank(
    folder: FilePath | None, agree: Callable[[str], bool], report: Report
) -> SpeechBank:
    """The `kept_bank`; or else one of the default speech, if the user will `agree` to fetch it."""
    if bank := kept_bank(folder, report):
        return bank
    fetched = _folder() / "download"
    try:
        download.fetch(fetched, agree)
    except OSError as error:
        raise _unwritable(error) from error
    bank = _bank_of(fetched, report)
    shutil.rmtree(fetched)
    return bank


def _unwritable(error: OSError) -> HarkletError:
    return HarkletError(
        f"cannot keep the speech bank in {_folder()}: {error.strerror}. "
        "Make room there, or set HARKLET_CACHE to another folder"
    )


def _opened(folder: Path) -> SpeechBank:
    try:
        os.utime(folder)
        return SpeechBank.load(folder)
    except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile) as error:
        raise HarkletError(f"the speech bank {folder} is damaged; delete that folder") from error


def _bank_of(root: Path, report: Report) -> SpeechBank:
    found = discover(root, report)
    found.speech = [each for each in found.speech if each[0].speaker not in corpora.TEST_SPEAKERS]
    if len(found.speech) < _FEWEST_RECORDINGS:
        raise HarkletError(
            f"found {len(found.speech)} English recordings with their text in {root}, and a bank "
            f"needs hours. Unpack a corpus such as LibriSpeech or Common Voice there. "
            + download.by_hand()
        )
    files = [said.audio for said, _ in found.speech] + found.noises + found.rooms
    listing = "\n".join(f"{file.name} {file.stat().st_size}" for file in files)
    folder = _folder() / f"{hashlib.sha256(os.fsencode(listing)).hexdigest()[:16]}.bank"
    if not folder.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _make(found, Path(scratch, "bank"), report)
                if not folder.exists():  # another run may have made it meanwhile
                    Path(scratch, "bank").rename(folder)
        except OSError as error:
            raise _unwritable(error) from error
    return _opened(folder)


def _unheard(speech: list[corpora.Utterance]) -> set[str]:
    """Speakers, of a tenth of the words. First come those whom the shipped models never heard."""
    words = Counter[str]()
    for said in speech:
        words[said.speaker] += len(said.text.split())
    order = sorted(words, key=lambda one: (not corpora.held_out(one), zlib.crc32(one.encode())))
    order = [one for one in order if one]
    before = accumulate((words[one] for one in order), initial=0)
    most = _UNHEARD_SHARE * words.total()
    return {one for one, count in zip(order[:-1], before, strict=False) if count < most}


def _make(found: Found, folder: Path, report: Report) -> None:
    words = Counter(word for said, _ in found.speech for word in said.text.lower().split())
    share, rng = min(_MOST_WORDS / words.total(), 1), random.Random(0)
    speech = [each for each in found.speech if rng.random() < share]
    if not (unheard := _unheard([said for said, _ in speech])):
        raise HarkletError("a speech bank needs the voices of several named speakers; add corpora")
    hours = share * words.total() / _WORDS_AN_HOUR
    report(f"Making the speech bank, this time only: {hours:.1f} hours, in {folder.parents[1]}")
    aligner = Model.load("large")
    for part in "taught", "unheard":
        own = [each for each in speech if (each[0].speaker in unheard) == (part == "unheard")]
        utterances, weights = zip(*own, strict=True)
        store = Store.cached([said.audio for said in utterances], folder / f"{part}.samples")
        recordings = transcribed(utterances, weights, store)
        bank = align_all(store, recordings, scorer_of(aligner), aligner.units, _WELL_ALIGNED)
        bank.save(folder / f"{part}.npz")
    if found.noises:
        chosen = rng.sample(found.noises, min(len(found.noises), _MOST_NOISES))
        if not Store.cached(chosen, folder / "noise.samples").steps:
            (folder / "noise.json").unlink()
    responses = list(rooms.read_aachen(found.rooms))
    save_arrays(folder / "rooms.npz", {"responses": np.array(responses, np.complex64)})
    (folder / "words.json").write_text(json.dumps(words))
