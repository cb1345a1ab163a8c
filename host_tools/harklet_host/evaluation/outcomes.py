"""What was heard in each recording, and whether that is right."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from harklet.command import Command
from harklet.table import Table
from harklet_host import audio
from harklet_host.api import recognize_stream
from harklet_host.errors import HarkletError
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.noise import Noise

WAKE = "WAKE"


@dataclass(frozen=True)
class Outcome:
    """`heard_at` tells, for each command, how many seconds had been fed when it came."""

    entry: Entry
    commands: list[Command]
    rejected: list[Command] = field(default_factory=list)
    seconds: float = 0.0
    heard_at: list[float] = field(default_factory=list)

    def is_right(self, *, extra_slots: bool = False) -> bool:
        """Exactly one command, as labelled; or none, where the label is null."""
        heard = self.answers(self.commands)
        if self.entry.intent is None:
            return not heard
        return len(heard) == 1 and self.matches(heard[0], extra_slots=extra_slots)

    def answers(self, commands: Sequence[Command]) -> list[Command]:
        """Without the wake phrase that leads up to a labelled command."""
        if self.entry.intent in (None, WAKE):
            return list(commands)
        return [command for command in commands if command.intent != WAKE]

    def matches(self, command: Command, *, extra_slots: bool = False) -> bool:
        if command.intent != self.entry.intent:
            return False
        wrong = self.wrong_slots(command)
        return all(extra_slots and wanted is None for _, wanted, _ in wrong)

    def wrong_slots(self, command: Command) -> list[tuple[str, str | None, str | None]]:
        """Each as its name, its label and what was heard. None stands for an absent slot."""
        if self.entry.slots is None:
            return []
        wanted, heard = _as_text(self.entry.slots), _as_text(command.slots)
        return [
            (name, wanted.get(name), heard.get(name))
            for name in wanted | heard
            if wanted.get(name) != heard.get(name)
        ]


def _as_text(slots: Mapping[str, Any]) -> dict[str, str]:
    """People label 40 as "40", and Kitchen as "kitchen"."""
    return {
        name: " ".join(
            (", ".join(map(str, value)) if isinstance(value, list) else str(value)).split()
        ).casefold()
        for name, value in slots.items()
        if value is not None
    }


def check_labels(table: bytes, entries: Sequence[Entry]) -> list[str]:
    """Refuse a manifest that cannot be scored, before the long work. Gives warnings."""
    for entry in entries:
        if not entry.labelled and entry.text is None:
            raise HarkletError(f'{entry.where}: there is no "intent" or "text" to compare with')
        if not os.path.isfile(entry.audio):
            raise HarkletError(f"{entry.where}: there is no file {entry.audio}")
    known = [name for name, *_ in Table(table).grammar["intents"]]
    strange = {entry.intent: entry.where for entry in reversed(entries) if entry.intent}
    return [
        f"{where}: the grammar has no intent '{intent}', so such recordings count as missed"
        for intent, where in strange.items()
        if intent not in known
    ]


def hear(
    table: bytes,
    entry: Entry,
    blocks: Iterable[audio.Samples],
    rate: int = audio.RATE,
    sensitivity: float = 0.5,
    pause_ms: int | None = None,
) -> Outcome:
    rejected: list[Command] = []
    length = 0

    def counted() -> Iterator[audio.Samples]:
        nonlocal length
        for block in blocks:
            length += len(block)
            yield block

    commands, heard_at = [], []
    heard = recognize_stream(
        table, counted(), rate, sensitivity, rejected.append, pause_ms=pause_ms
    )
    for command in heard:
        commands.append(command)
        heard_at.append(length / rate)
    return Outcome(entry, commands, rejected, length / rate, heard_at)


def hear_entry(
    table: bytes,
    entry: Entry,
    noise: Noise | None = None,
    sensitivity: float = 0.5,
    pause_ms: int | None = None,
) -> Outcome:
    try:
        rate = audio.listening_rate(entry.audio)
        if noise is None:
            return hear(table, entry, audio.stream(entry.audio, rate), rate, sensitivity, pause_ms)
        noisy = audio.resample(noise.add_to(audio.read(entry.audio)), audio.RATE, rate)
        return hear(table, entry, [noisy], rate, sensitivity, pause_ms)
    except HarkletError as error:
        raise HarkletError(f"{entry.where}: {error}") from error
