"""Harklet as a recogniser to be measured: the firmware's code, at its default settings."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from harklet_host import api
from harklet_host.compiler import grammar
from harklet_host.evaluation.outcomes import Outcome, hear
from harklet_host.model.acoustic import Model

from .speech import Clip

_TIMED_CHUNK = 0.01  # seconds


class Engine(Protocol):
    name: str

    def hear(self, source: str, clips: Iterable[Clip]) -> list[Outcome]:
        """Each clip through a fresh recogniser of the grammar whose text is `source`."""

    def size(self, source: str) -> int:
        """The bytes of the model, and of the grammar where it is built ahead."""


class Harklet:
    def __init__(self, model: str) -> None:
        self.name = model
        self.model = Model.load(model)

    def model_for(self, source: str) -> Model:
        return self.model

    def table(self, source: str) -> bytes:
        return api.compile_grammar(grammar.loads(source, "benchmark"), self.model_for(source))

    def size(self, source: str) -> int:
        return len(self.table(source))

    def hear(self, source: str, clips: Iterable[Clip]) -> list[Outcome]:
        table = self.table(source)
        return [hear(table, clip.entry, [clip.samples], clip.rate) for clip in clips]

    def delays(self, source: str, clips: Iterable[Clip]) -> list[float]:
        """For each right command, the seconds of audio from its last word's end to its report."""
        table = self.table(source)
        delays = []
        for clip in clips:
            padded = np.pad(clip.samples, (0, 3 * clip.rate))
            chunk = round(_TIMED_CHUNK * clip.rate)
            chunks = (padded[at : at + chunk] for at in range(0, len(padded), chunk))
            outcome = hear(table, clip.entry, chunks, clip.rate)
            if outcome.commands and outcome.is_right():
                delays.append(outcome.heard_at[-1] - outcome.commands[-1].end)
        return delays
