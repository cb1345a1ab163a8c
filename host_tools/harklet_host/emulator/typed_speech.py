"""Sentences that a test gives as text, for the virtual board to hear.

The microphone plays noise for as long as a sentence takes. In those steps the scorer's costs are
replaced by those of a perfect speaker. All the rest is the firmware's own: capture, gate, search,
decision and meaning.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harklet.lists.letter_to_sound import English
from harklet.lists.speller import GAP, Speller
from harklet.table import Table
from harklet_host import resources
from harklet_host.compiler import lexicon
from harklet_host.compiler.building import choose_model, is_table, load_for
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.emulator import tape
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_bytes
from harklet_host.model.acoustic import Model
from harklet_host.toolchain import native

_INSIDE = Path(__file__).parent / "inside" / "typed_scorer.py"
_NOT_TYPED = -1  # in place of a step's senone
_SILENCE = 0
_PAUSE = re.compile(r"\.\.\.|…")
_PAUSE_STEPS = 17  # 0.5 s
_LOUDNESS = 2000  # the noise's peak
_FILE_NAME = re.compile(r"^\S*[/\\]|\.[A-Za-z][A-Za-z\d]+$")  # a folder first, or a suffix


def is_sentence(recording: tape.Recording) -> bool:
    """A misspelled file's name is none, so that it stays an error."""
    return (
        isinstance(recording, str)
        and not _FILE_NAME.search(recording)
        and not os.path.isfile(recording)
    )


def prepare(
    recordings: Iterable[tape.Recording],
    grammars: Sequence[FilePath],
    board: str,
    model: FilePath | None,
) -> tuple[list[tape.Recording], dict[str, bytes]]:
    """What the microphone is to play, and the files that a flashed board needs to hear it."""
    given = tape.listed(recordings)
    if not any(map(is_sentence, given)):
        return given, {}
    speaker = _Speaker(grammars, _model_of(grammars, board, model))
    played: list[tape.Recording] = []
    track = []
    for recording in given:
        if is_sentence(recording):
            senones, fill = speaker.senones(str(recording)), _SILENCE
            marks = np.repeat(senones, tape.BLOCK)
            noise = np.random.default_rng(0).integers(-_LOUDNESS, _LOUDNESS, len(marks), np.int16)
            played.append(noise * (marks != _SILENCE))
        else:
            played.append(samples := tape.samples_of(recording))
            marks, fill = np.full(len(samples), _NOT_TYPED, np.int16), _NOT_TYPED
        track.append(tape.padded(marks, fill)[:: tape.BLOCK])
    return played, {
        "lib/harklet/typed.bin": np.concatenate(track).astype("<i2").tobytes(),
        "lib/harklet/stream.mpy": native.compile_extended("stream", _INSIDE, "x64"),
    }


def _model_of(grammars: Sequence[FilePath], board: str, model: FilePath | None) -> Model:
    chosen = choose_model(board, model)
    if model is None and grammars and is_table(grammars[0]):
        own = Table(read_bytes(grammars[0])).model["hash"]
        for chosen in map(Model.load, resources.models().glob("*.model")):
            if chosen.hash == own:
                return chosen
        raise HarkletError(f"to hear sentences as text, give the model of {grammars[0]} as model=")
    return chosen


class _Speaker:
    """Says each word in its usual way, or as a grammar respells it, at 90 ms a phone."""

    def __init__(self, grammars: Sequence[FilePath], model: Model) -> None:
        self._units, self._as_written = model.units, model.is_classic
        automata = [load_for(path, model).automaton for path in grammars if not is_table(path)]
        self._respellings = {word: ways for it in automata for word, ways in it.respellings.items()}
        self._has_lists = any(it.lists for it in automata)
        arcs = (arc for it in automata for state in it.states for arc in state.arcs)
        self._vocabulary = {arc.word.spoken for arc in arcs if arc.word}
        self._pronouncer = Pronouncer(self._respellings, model.units)

    def senones(self, text: str) -> NDArray[np.int16]:
        """One for each step."""
        steps: list[int] = []
        for number, phrase in enumerate(_PAUSE.split(text)):
            steps += [_SILENCE] * (_PAUSE_STEPS if number else 0)
            phones = [0, *(phone for word in self._words(phrase) for phone in self._say(word)), 0]
            for before, phone, after in zip(phones, phones[1:], phones[2:], strict=False):
                steps += [self._units.first[phone, before]] * 2 + [self._units.second[phone, after]]
        if not steps:
            raise HarkletError(f"{text!r} is neither a recording nor a sentence")
        return np.array(steps, np.int16)

    def _words(self, phrase: str) -> Iterable[str]:
        tokens = phrase.split()
        keys = [lexicon.trim(token).casefold() for token in tokens]
        at = 0
        while at < len(tokens):
            spans = (" ".join(keys[at:end]) for end in range(len(keys), at, -1))
            if respelled := next((span for span in spans if span in self._respellings), ""):
                yield respelled
            elif self._as_written or keys[at] in self._units.own_words:
                yield from keys[at].split()
            else:
                yield from lexicon.readings(tokens[at], not phrase.isupper())[0]
            at += respelled.count(" ") + 1

    def _say(self, word: str) -> tuple[int, ...]:
        if not self._pronouncer.knows(word):
            raise HarkletError(f"the model cannot hear '{word}', so give a recording of it")
        if self._has_lists and word not in self._vocabulary and lexicon.unknown([word]):
            with resources.english().open("rb") as file:  # a name, as the board guesses it
                return tuple(Speller(English(file)).ways(word)[0].replace(GAP, b""))
        return self._pronouncer.numbered(word)[0][0]
