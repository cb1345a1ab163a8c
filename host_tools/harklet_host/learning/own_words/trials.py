"""Sets how strict a newly taught model is, and measures it, on speech that it was not taught."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from harklet_host import audio
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.phrases import phrases_table
from harklet_host.learning.bank import texts
from harklet_host.learning.bank.passages import joined, pause, render
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.calibration.shifting import log_odds_of
from harklet_host.learning.own_words.material import Material
from harklet_host.learning.own_words.own_units import OwnUnits
from harklet_host.learning.own_words.speaking import Pieces, Strangers, Try
from harklet_host.learning.own_words.strictness import with_own_row
from harklet_host.learning.personal.outlook import Hearing, Trained
from harklet_host.learning.personal.voices import speech_of
from harklet_host.learning.scenes.maker import SceneMaker
from harklet_host.learning.tuning.trials import Clip, in_scene, outcomes
from harklet_host.model.acoustic import Model

_COPIES, _MOST_COPIES = 120, 8  # of each kind, and of each take
_OTHER_WORDS = 150  # of each kind
_TRIES = 3000
_OTHER_VOICES = 0.85, 1.175, 0.925, 1.075  # speeds
_AROUND = 15  # steps of silence


class Trials:
    def __init__(self, material: Material, own: OwnUnits, bank: SpeechBank) -> None:
        self._material, self._bank = material, bank
        self._rng = np.random.default_rng(2)
        self._maker = SceneMaker(bank.surroundings, np.random.default_rng(3))
        free = texts.free_words(bank.words)
        self._strangers = Strangers(bank.unheard.bank, material.sounds, own, free)

    def judged(self, model: Model) -> Trained:
        said = {
            "takes": list(self._takes()),
            "copies in other voices": list(self._copies(_OTHER_VOICES, far=False)),
            "copies across a noisy room": list(self._copies((1.0,), far=True)),
        }
        others, table = list(self._other_words()), phrases_table(self._material.texts, model)
        true = outcomes(table, chain(*said.values()))
        model = with_own_row(
            model,
            [each.commands[0] for each in true if _hearing(each).is_right],
            [next(iter(each.commands), None) for each in outcomes(table, others)],
        )
        table = phrases_table(self._material.texts, model)
        hearings = {what: list(map(_hearing, outcomes(table, own))) for what, own in said.items()}
        passed = sum(bool(each.commands) for each in outcomes(table, others))
        return Trained(model, hearings, 1 - passed / max(len(others), 1))

    def _takes(self) -> Iterator[Clip]:
        for take, own in self._material.held_out.items():
            yield Entry(Path(), take.text), own.samples

    def _copies(self, speeds: tuple[float, ...], far: bool) -> Iterator[Clip]:
        takes = list(self._takes())
        rounds = -(-_COPIES // max(len(takes), 1))
        for number in range(min(rounds, _MOST_COPIES)):
            rate = round(audio.RATE * speeds[number % len(speeds)])
            for entry, samples in takes:
                sound = audio.resample(samples, rate, audio.RATE).astype(np.float32)
                sound = np.pad(sound - sound.mean(), audio.RATE // 4)
                yield entry, in_scene(sound, self._maker, far, self._rng)

    def _other_words(self) -> Iterator[Clip]:
        """Of the held-out takes' pieces, and of voices in the bank that training never hears."""
        sources: list[tuple[Try, Store]] = [(self._strangers.other_word, self._bank.unheard.store)]
        if held_out := list(self._material.held_out.values()):
            speech = speech_of(held_out, {1.0: 1.0})
            sources.append((Pieces(speech.bank, self._material.sounds).say, speech.store))
        for speak, store in sources:
            for passage in islice(filter(None, map(speak, [self._rng] * _TRIES)), _OTHER_WORDS):
                speech_samples = render(joined([pause(_AROUND), passage, pause(_AROUND)]), store)
                yield Entry(Path()), in_scene(speech_samples, self._maker, False, self._rng)


def _hearing(outcome: Outcome) -> Hearing:
    best = outcome.commands or sorted(outcome.rejected, key=log_odds_of)[-1:]
    heard = tuple(word for command in best for word in command.text.split())
    return Hearing(tuple(str(outcome.entry.text).split()), heard, bool(outcome.commands))
