"""The stages in a row: samples, features, scores, search, result."""

from . import meaning
from .command import Command as Command
from .kernels.evidence import note_level, note_speech
from .kernels.samples import KEPT_STEPS
from .portable import const, set_up
from .stages import STEP_MS
from .stages import Stages as Stages
from .table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .decision.decider import OnEvent
    from .frontend import FrontEnd
    from .narrowing import Narrowing

_SHORTEST_PAUSE_MS = const(210)  # which every command waits for
_LONGEST_PAUSE_MS = const(5000)  # since a token counts its age in a byte
_IN_MID_SPEECH = const(512)  # assumed score of the speech before an overrun, in 1/8 nat
_DAY_STEPS = const(86_400_000 // STEP_MS)
_MOST_DAYS = const(180)  # that the clock holds, as a kernel takes it in 31 bits


class Stream:
    """All of a recogniser that a listener needs. `recognizer.Recognizer` explains the settings."""

    _narrowing: "Narrowing | None"

    @set_up
    def __init__(
        self,
        stages: Stages,
        path: "str | bytes",
        rate: int,
        window_ms: int,
        on_event: "OnEvent | None",
        sensitivity: float,
        pause_ms: "int | None",
    ) -> None:
        if not 0 <= sensitivity <= 1:
            raise ValueError("the sensitivity must be from 0 to 1")
        if pause_ms is not None and not _SHORTEST_PAUSE_MS <= pause_ms <= _LONGEST_PAUSE_MS:
            raise ValueError("pause_ms must be from 210 to 5000")
        pause_steps = int(pause_ms or 0) // STEP_MS
        self._on_event: Any = on_event
        self._settings = (window_ms // STEP_MS, pause_steps, sensitivity, on_event and self._tell)
        self._stages = stages
        self._gate = stages.gate()
        self._rate = rate
        self._steps = self._lost = self._days = 0
        # A 32-bit float holds a day and a half of seconds to 8 ms.
        self._turn_steps = _DAY_STEPS * (1 if float(1 << 24) + 1 == 1 << 24 else _MOST_DAYS)
        self._table: Any = None
        self.load(path)

    def take(self, at: int, count: int) -> None:
        """Hear that many 16-bit samples, from that address."""
        front = self._front
        while count:
            taken = front.take(at, count)
            at += 2 * taken
            count -= taken
            if front.step_ready:
                self._step()

    def _step(self) -> None:
        self._steps += 1
        front, decider = self._front, self._decider
        note_level(decider.verifier.at, front.level, self._steps - 1)
        if self._gate.sleeps(front.energy, decider.quiet >= decider.settled):
            now = self._steps - self._scorer.delay
            if self._slept < KEPT_STEPS:
                self._slept += 1
            elif decider.quiet < decider.longest_pause:  # a sentence may yet go on
                self._scorer.costs[0] = 0
                decider.step(self._search.step(0), False, now - KEPT_STEPS)
            decider.watch_window(now, 0)
            return
        while self._slept:  # a word's first sound may be too soft to open the gate
            self._hear(self._slept)
            self._slept -= 1
        self._hear(0)

    def _hear(self, steps_ago: int) -> None:
        scorer, scratch_at = self._scorer, self._search.scratch_at
        self._front.compute(scratch_at, steps_ago)
        scorer.step(scratch_at)
        if self._filling:
            self._filling -= 1
            return
        decider, now = self._decider, self._steps - steps_ago - scorer.delay
        speaking = note_speech(decider.verifier.at, self._search.at, now)
        decider.step(self._search.step(scorer.costs[0]), speaking, now)

    def only(self, *intents: str, **slots: object) -> None:
        """Hear just these intents, the wake phrase and `<ALWAYS>` ones. With none, hear all.

        A slot that is named may have only the value, or the values, that are given for it.
        """
        if not self._narrowing:
            from .narrowing import Narrowing

            self._narrowing = Narrowing(self)
        self._narrowing.choose(intents, slots, self)

    def wake(self) -> None:
        """Open the window for a command, as the wake phrase would."""
        self._decider.policy.open(self._steps)

    def skip(self, samples: int) -> None:
        """That many samples were lost: move the clock on, and make nothing of the pieces."""
        steps, self._lost = divmod(self._lost + samples, self._rate * STEP_MS // 1000)
        steps += self._steps
        if steps > self._turn_steps and self._decider.policy.closes < 0:
            days, steps = divmod(steps, _DAY_STEPS)
            self._days += days
        # On MicroPython 1.25, what is made of a long integer stays one, which no kernel takes.
        self._steps = int(str(steps))
        self._restart(_IN_MID_SPEECH)

    @set_up
    def load(self, path: "str | bytes") -> None:
        """Change the grammar. A model that is the same stays in memory."""
        stages, old = self._stages, self._table
        table = Table(path, old)
        if old and old.model["hash"] == table.model["hash"]:
            front, scorer = self._front, self._scorer
        else:
            front = stages.front_end(table, self._rate)
            scorer = stages.scorer(table, front.features_at)
        scratch_bytes = max(front.scratch_bytes, scorer.scratch_bytes)
        search = stages.search(table, scorer.costs_at, scratch_bytes)
        self._decider = stages.decider(table, search, *self._settings)
        if "lists" in table.grammar or "alike" in table.grammar:
            from .alike import Alike

            self._decider._reader = Alike(self._decider._reader, meaning.read)  # type: ignore[assignment]
        self._table, self._search = table, search
        self._narrowing = None
        self._front: FrontEnd = front
        self._scorer: Any = scorer
        self._restart(0)

    def _restart(self, lead: int) -> None:
        self._front.reset()
        self._scorer.reset()
        self._search.reset(lead)
        self._decider.forget(self._steps, lead > 0)
        self._gate.reset()
        self._filling = self._scorer.delay
        self._slept = 0

    def commands(self) -> "Sequence[Command]":
        """Those that were completed since the last call."""
        commands = self._decider.commands
        if commands:
            self._decider.commands = []
            return list(filter(self._passes, commands))
        late = self._steps - self._turn_steps
        if late > (0 if self._slept else _DAY_STEPS // 2) and self._decider.policy.closes < 0:
            self.skip(0)  # to turn the clock back, if possible while nobody speaks
        return ()

    def _passes(self, command: Command) -> bool:
        command.days = self._days
        return not self._narrowing or self._narrowing.allows(command)

    def _tell(self, name: str, detail: object) -> None:
        if not isinstance(detail, Command) or self._passes(detail):
            self._on_event(name, detail)
