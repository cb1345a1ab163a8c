"""Sentences of ten grammars, and others one word from them, in synthetic or spliced voices."""

import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from harklet_host import audio
from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.matching import match
from harklet_host.compiler.grammar.walks import walk
from harklet_host.learning.bank.passages import joined, pause, render
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.scenes.maker import SceneMaker
from harklet_host.learning.tuning.trials import in_scene

Say = Callable[[list[str], np.random.Generator], audio.Samples]  # parts, with pauses between

TRUE, TRUE_CAREFUL = RIGHT = "true", "true_careful"
CAREFUL = "careful"
WRONG = "opposite", "out_of_range", "negated"
_FLITE = "rms", "slt", "awb", "kal16"
_ESPEAK = "en-us+f3", "en-gb+m3"
_SIZES = range(17, 24)  # in twentieths: a larger speaker's voice is lower and slower
_AROUND, _LONGEST_PAUSE = 15, 22  # steps, beside the silence that a spliced part has
_NEGATIONS = "don't", "do not", "never"


@dataclass(frozen=True)
class Case:
    source: str  # of the grammar
    kind: str
    text: str
    samples: audio.Samples


@cache
def _synthesised(text: str, voice: str) -> audio.Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "said.wav"
        flite = ["flite", "-voice", voice, "-t", text, "-o", str(path)]
        espeak = ["espeak-ng", "-v", voice, "-s", "160", "-w", str(path), text]
        subprocess.run(flite if voice in _FLITE else espeak, check=True)
        samples = audio.read(path)
    loud = np.flatnonzero(np.abs(samples) > 200)
    return samples[loud[0] : loud[-1]]


def synthetic(parts: list[str], rng: np.random.Generator) -> audio.Samples:
    """With up to a second between the parts, by a larger or smaller speaker, in faint hiss."""
    voice = str(rng.choice(_FLITE * 2 + _ESPEAK))
    pieces = [np.pad(_synthesised(part, voice), (int(rng.integers(14000)), 0)) for part in parts]
    sound = audio.resample(np.pad(np.concatenate(pieces), 8000), 20, int(rng.choice(_SIZES)))
    return audio.to_samples(sound / 2 + rng.normal(0, rng.uniform(5, 60), len(sound)))


def spliced(bank: SpeechBank) -> Say:
    """Of the voices that tuning never hears, at a near microphone."""
    splicer = Splicer(bank.unheard.bank)
    maker = SceneMaker(bank.surroundings, np.random.default_rng(1))

    def say(parts: list[str], rng: np.random.Generator) -> audio.Samples:
        passages = [pause(_AROUND)]
        for part in parts:
            said = splicer.say(part.lower().split(), rng)
            assert said, part
            passages += pause(int(rng.integers(_LONGEST_PAUSE))), said
        speech = render(joined([*passages, pause(_AROUND)]), bank.unheard.store)
        return in_scene(speech, maker, False, rng)

    return say


def _texts(source: str, count: int, rng: np.random.Generator) -> list[str]:
    automaton = grammar.loads(source, "benchmark").automaton
    return [" ".join(walk(automaton, rng, lambda rng: ())) for _ in range(count)]


def _is_careful(source: str, text: str) -> bool:
    automaton = grammar.loads(source, "benchmark").automaton
    name = match(automaton, text).intent
    return any(intent.careful for intent in automaton.intents if intent.name == name)


def cases(each: int, careful: int, say: Say) -> Iterator[Case]:
    """For a grammar, `each` of every wrong kind and twice as many true ones. `careful` in all."""
    rng = np.random.default_rng(0)
    sets = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).values()
    counts = dict.fromkeys(WRONG, each) | {CAREFUL: -(-careful // sum(CAREFUL in s for s in sets))}
    for own in sets:
        source = own["grammar"]
        true = _texts(source, 2 * each, rng)
        scripts = [(TRUE_CAREFUL if _is_careful(source, text) else TRUE, [text]) for text in true]
        for text in true[:each]:
            parts = [str(rng.choice(_NEGATIONS)), text]
            scripts.append(("negated", parts if rng.random() < 0.6 else [" ".join(parts)]))
        for kind in (kind for kind in counts if kind in own):
            wrong = _texts(f"public <wrong> = {own[kind]};", counts[kind], rng)
            scripts += [(kind, [text]) for text in wrong]
        for kind, parts in scripts:
            yield Case(source, kind, " ".join(parts), say(parts, rng))
