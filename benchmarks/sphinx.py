"""PocketSphinx at its best: wide beams, no second pass, and clips trimmed to the speech."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pocketsphinx

from harklet import meaning
from harklet.command import Command
from harklet_host import audio
from harklet_host.compiler import grammar, lexicon
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.files import write_atomically

from .speech import Clip

_BEAMS = {"beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60, "maxhmmpf": -1, "loglevel": "FATAL"}
_MARGIN = audio.RATE * 3 // 10
_SPEECH_DB = 25  # below the loudest 20 ms


class PocketSphinx:
    """What it hears in each clip is kept in the file `memory`, so it is worked out once."""

    name = "PocketSphinx"

    def __init__(self, memory: Path) -> None:
        self._memory = memory

    def size(self, source: str) -> int:
        folder = Path(pocketsphinx.Config()["hmm"])
        return sum(file.stat().st_size for file in folder.iterdir())

    def hear(self, source: str, clips: Iterable[Clip]) -> list[Outcome]:
        automaton = grammar.loads(source, "benchmark").automaton
        return [
            Outcome(clip.entry, _commands(automaton, text.split()))
            for clip, text in self._texts(source, lambda: _grammar_decoder(automaton), clips)
        ]

    def transcribe(self, arpa: Path, words: list[str], clips: Iterable[Clip]) -> list[str]:
        """With all of its passes, which help it with a language model."""

        def decoder() -> pocketsphinx.Decoder:
            made = _decoder(words)
            made.add_lm_file("dictation", str(arpa))
            made.activate_search("dictation")
            return made

        return [text for _, text in self._texts(arpa.read_text(encoding="utf-8"), decoder, clips)]

    def _texts(
        self, task: str, make_decoder: Callable[[], pocketsphinx.Decoder], clips: Iterable[Clip]
    ) -> list[tuple[Clip, str]]:
        known = json.loads(self._memory.read_bytes()) if self._memory.exists() else {}
        setting = f"{version('pocketsphinx')} {_BEAMS} {task}".encode()
        decoder = cache(make_decoder)
        texts = []
        for clip in clips:
            sound = _trimmed(clip).tobytes()
            key = hashlib.sha256(setting + sound).hexdigest()[:24]
            if key not in known:
                decoder().start_utt()
                decoder().process_raw(sound, full_utt=True)
                decoder().end_utt()
                known[key] = decoder().hyp().hypstr if decoder().hyp() else ""
            texts.append((clip, known[key]))
        write_atomically(self._memory, json.dumps(known).encode())
        return texts


def _trimmed(clip: Clip) -> audio.Samples:
    """The speech is found in the clean clip, which a real endpointer would not have."""
    frame = audio.RATE // 50
    power = clip.clean[: len(clip.clean) // frame * frame].reshape(-1, frame).var(axis=1)
    loud = np.flatnonzero(power >= power.max() * 10 ** (-_SPEECH_DB / 10))
    return clip.samples[max(loud[0] * frame - _MARGIN, 0) : (loud[-1] + 1) * frame + _MARGIN]


def _decoder(words: Iterable[str], **settings: object) -> pocketsphinx.Decoder:
    """A word that its dictionary lacks gets Harklet's pronunciation."""
    decoder = pocketsphinx.Decoder(lm=None, **_BEAMS, **settings)
    for word in words:
        if decoder.lookup_word(word) is None:
            phones = " ".join(lexicon.pronounce(word)[0]).replace("AX", "AH")
            decoder.add_word(word, phones, update=False)
    return decoder


def _grammar_decoder(automaton: Automaton) -> pocketsphinx.Decoder:
    final = len(automaton.states)
    words: list[tuple[int, int, float, str]] = []
    endings: list[tuple[int, int, float]] = []
    for number, state in enumerate(automaton.states):
        words += [(number, arc.target, 1.0, arc.word.spoken) for arc in state.arcs if arc.word]
        endings += [(number, final, 1.0)] * bool(state.endings)
    decoder = _decoder((arc[3] for arc in words), bestpath=False)
    decoder.add_fsg("task", decoder.create_fsg("task", automaton.start, final, words + endings))
    decoder.activate_search("task")
    return decoder


def _commands(automaton: Automaton, words: list[str]) -> list[Command]:
    """The meaning of the words, if they are a sentence of the grammar."""

    def readings(state: int, labels: list[Any]) -> Iterator[tuple[int, list[Any]]]:
        if len(labels) == len(words):
            for ending in automaton.states[state].endings:
                yield ending.intent, [*labels, ("", ending.actions)]
            return
        for arc in automaton.states[state].arcs:
            if arc.word and arc.word.spoken == words[len(labels)]:
                yield from readings(arc.target, [*labels, (arc.word.text, arc.word.actions)])

    for intent, labels in readings(automaton.start or 0, []):
        name = automaton.intents[intent].name
        text, slots = meaning.read(labels, automaton.list_slots.get(name, []))
        return [Command(name, slots, text, 0, 0)]
    return []
