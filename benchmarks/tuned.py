"""Harklet with its model tuned to each grammar in turn, as `harklet tune` does by default."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import click

from harklet_host.compiler import grammar, profiles
from harklet_host.learning import bank_cache
from harklet_host.learning.tuning.estimate import PLACES, estimate
from harklet_host.learning.tuning.pipeline import tune
from harklet_host.learning.tuning.subject import Subject
from harklet_host.learning.tuning.trials import Trials
from harklet_host.model.acoustic import Model

from .engines import Harklet

_KEPT = Path(__file__).resolve().parents[1] / "build/tuned"
_ROOMY_BOARD = "pico2"


def _tell(line: str) -> None:
    click.echo(line, err=True)


def default_bank() -> bank_cache.SpeechBank:
    return bank_cache.speech_bank(None, click.confirm, _tell)


def _subject(source: str) -> Subject:
    return Subject(grammar.loads(source, "benchmark"), None, profiles.load(_ROOMY_BOARD))


class Tuned(Harklet):
    """Its models are kept in build/tuned."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.name = f"{model}, tuned"

    @cached_property
    def _bank(self) -> bank_cache.SpeechBank:
        return default_bank()

    def model_for(self, source: str) -> Model:
        return self.tuned_to(_subject(source))

    def tuned_to(self, subject: Subject) -> Model:
        path = _KEPT / f"{self.model.hash}-{self._bank.name}-{subject.fingerprint}.model"
        if not path.exists():
            tune(subject, self.model, self._bank, report=_tell).model.save(path)
        return Model.load(path)


def estimates(engine: Harklet, source: str) -> Iterator[tuple[str, float]]:
    """What `harklet evaluate` would say with no recordings, in percent."""
    subject = _subject(source)
    found = estimate(
        engine.table(source), Trials(subject, default_bank()), len(subject.automaton.intents)
    )
    return ((place, found.overall.percent(place)) for place in PLACES)
