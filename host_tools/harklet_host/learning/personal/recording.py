"""A recording session: prompts, a check of each take, retakes, and a manifest that only grows."""

import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from harklet_host import audio
from harklet_host.audio import levels
from harklet_host.evaluation import manifest
from harklet_host.evaluation.phrases import Words
from harklet_host.files import read_text, write_atomically
from harklet_host.learning.personal import loudness
from harklet_host.learning.personal.takes import Report, written_words

if TYPE_CHECKING:
    from harklet_host.board.microphone import Recorder

Ask = Callable[[str], str]

OTHER_TALK: Words = ()
_KEYS = "Enter records, r takes the last one again, s skips, q stops. You can resume later."
_OTHER_SECONDS = 5.0
_KEY_SECONDS = 0.1  # at the start, which hold the sound of the key


class Folder:
    """Takes and their manifest, which is whole after every take."""

    def __init__(self, path: Path) -> None:
        self._path, self.manifest = path, path / "manifest.jsonl"
        has_lines = self.manifest.is_file() and read_text(self.manifest).strip()
        self._entries = manifest.read(self.manifest) if has_lines else []

    def said(self, report: Report) -> list[Words]:
        """What earlier sessions recorded."""
        for entry in self._entries:
            if not entry.audio.is_file():
                report(f"{entry.audio} is missing, so it does not count.")
        return [written_words(entry.text or "") for entry in self._entries if entry.audio.is_file()]

    def add(self, words: Words, samples: audio.Samples) -> Path:
        listed = {entry.audio for entry in self._entries}
        names = (self._path / f"{number:04}.wav" for number in count(1))
        file = next(name for name in names if not name.exists() and name not in listed)
        audio.write(file, samples, overwrite=False)
        earlier = read_text(self.manifest).rstrip() if self.manifest.exists() else ""
        line = json.dumps({"audio": file.name, "text": " ".join(words)}, ensure_ascii=False)
        write_atomically(self.manifest, f"{earlier}\n{line}\n".lstrip().encode())
        return file


def fault(samples: audio.Samples, words: Words) -> str | None:
    """Why a take should be made again."""
    if not np.ptp(samples):
        return "The microphone gives no signal: check that it is not muted, and its wiring."
    if loudness.is_silent(samples, audio.RATE):
        return "Nothing was heard above the room's noise. Speak up, or come closer."
    if loudness.is_clipped(samples, audio.RATE):
        return "That was clipped. Speak more softly, move back, or turn the input level down."
    speech = loudness.speech_span(samples, audio.RATE)
    if words and speech.stop > len(samples) - audio.RATE // 20:
        return "The end was cut off. Start as soon as you are asked, or give more --seconds."
    return None


def run(
    prompts: list[Words],
    folder: Folder,
    microphone: "Recorder",
    ask: Ask,
    report: Report,
    seconds: float | None = None,
) -> int:
    """Returns how many takes were added. `ask` shows a prompt and gives the line that was typed."""

    def take(words: Words) -> audio.Samples | None:
        length = (seconds or 2 + 0.35 * len(words)) if words else _OTHER_SECONDS
        samples = microphone.record(length, lambda: report("  Speak now."))
        samples = samples[round(_KEY_SECONDS * audio.RATE) :]
        report("  " + levels.meter(int(samples.min()), int(samples.max())))
        if problem := fault(samples, words):
            report(f"  {problem}")
        return None if problem else samples

    report(_KEYS)
    saved: list[tuple[Path, Words]] = []
    for number, words in enumerate(prompts, 1):
        while (key := ask(f"{number}/{len(prompts)}  {_shown(words)}").strip().lower()) != "s":
            if key == "q":
                return len(saved)
            if key == "r" and saved:
                file, last = saved[-1]
                if not ask(f"Again: {_shown(last)}").strip() and (again := take(last)) is not None:
                    audio.write(file, again)
            elif key:
                report(_KEYS)
            elif (samples := take(words)) is not None:
                saved.append((folder.add(words, samples), words))
                break
    return len(saved)


def _shown(words: Words) -> str:
    return (
        f'Say "{" ".join(words)}"' if words else "Talk about anything else, with no command in it"
    )
