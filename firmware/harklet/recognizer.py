"""The recogniser: samples, features, scores, search, result."""

from .command import Command
from .decision import LONG_PAUSE, Decider
from .frontend import KEPT_STEPS, FrontEnd
from .gate import Gate
from .portable import address, allocate, const
from .search import Search
from .table import Table, TableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .decision import OnEvent

_STEP_MS = const(30)
_SPEECH_COST = const(16)  # of silence, from which a step counts as speech
_IN_MID_SPEECH = const(512)  # a lead


def _scorer(table: Table, features_at: int) -> "Any":
    """Only the code of the table's own scorer is loaded."""
    kind = table.model.get("step_ms") == _STEP_MS and table.model.get("scorer")
    if kind == "network":
        from .network import Scorer as Network

        return Network(table, features_at)
    if kind == "classic":
        from .classic import Scorer as Classic

        return Classic(table, features_at)
    raise TableError("its scorer is not one that this firmware has")


class Recognizer:
    """Hears commands in mono 16-bit samples at 8 or 16 kHz, fed in chunks of any size.

    `window_ms` is how long after the wake phrase a command may start. `sensitivity` runs
    from 0 (fewest false commands) to 1 (fewest missed). `on_event(name, detail)` is told of
    "rejected" (the detail is the Command) and "wake_expired".
    """

    def __init__(
        self,
        path: "str | bytes",
        rate: int = 16000,
        window_ms: int = 5000,
        on_event: "OnEvent | None" = None,
        sensitivity: float = 0.5,
    ) -> None:
        if not 0 <= sensitivity <= 1:
            raise ValueError("the sensitivity must be from 0 to 1")
        self._settings = (window_ms // _STEP_MS, sensitivity, on_event)
        self._rate = rate
        self._steps = self._lost = 0
        self._chunk: Any = None
        self._width = 2
        self._split = allocate(2)  # a sample that came in two chunks of bytes
        self._has_half = False
        self._set_up(Table(path), None)
        self._restart(0)

    def feed(self, samples: "Any") -> "Sequence[Command]":
        """Take a buffer of samples, or of their bytes. Returns the commands that it completed."""
        size = len(samples) * self._width if samples is self._chunk else self._bytes_in(samples)
        if size:
            at = address(samples)
            if self._has_half:
                self._split[1] = samples[0] & 255
                self._take(address(self._split), 1)
                at += 1
                size -= 1
            self._take(at, size >> 1)
            self._has_half = size & 1 == 1
            if self._has_half:
                self._split[0] = samples[-1] & 255
        return self._collect()

    def _take(self, at: int, count: int) -> None:
        front = self._front
        while count:
            taken = front.take(at, count)
            at += 2 * taken
            count -= taken
            if front.step_ready:
                self._step()

    def _step(self) -> None:
        self._steps += 1
        energy, decider = self._front.energy, self._decider
        decider.evidence.energies[self._steps - 1 & 255] = energy >> 1
        if self._gate.sleeps(energy, decider.quiet >= LONG_PAUSE):
            if self._slept < KEPT_STEPS:
                self._slept += 1
            decider.watch_window(self._steps - self._scorer.delay)
            return
        while self._slept:  # a word's first sound may be too soft to open the gate
            self._hear(self._slept)
            self._slept -= 1
        self._hear(0)

    def _hear(self, steps_ago: int) -> None:
        scorer = self._scorer
        self._front.compute(steps_ago)
        scorer.step()
        if self._filling:
            self._filling -= 1
            return
        silence = scorer.costs[0]
        tails = self._search.step(silence)
        self._decider.step(tails, silence > _SPEECH_COST, self._steps - steps_ago - scorer.delay)

    def flush(self) -> "Sequence[Command]":
        """Hear silence until whatever was said is decided. What is fed next starts afresh."""
        steps = self._steps
        for _ in range(self._scorer.delay + LONG_PAUSE):
            self._front.pad()
            self._step()
        self._steps = steps
        self._restart(0)
        return self._collect()

    def only(self, *intents: str) -> None:
        """Hear just these intents, the wake phrase and `<ALWAYS>` ones. With none, hear all."""
        self._decider.only(intents)

    def wake(self) -> None:
        """Open the window for a command, as the wake phrase would."""
        self._decider.wake(self._steps)

    def skip(self, samples: int) -> None:
        """That many samples were lost: move the clock on, and make nothing of the pieces."""
        steps, self._lost = divmod(self._lost + samples, self._rate * _STEP_MS // 1000)
        self._steps += steps
        self._restart(_IN_MID_SPEECH)

    def reset(self) -> None:
        """Forget the sentence so far. The clock, `only` and the wake window stay as they are."""
        self._restart(0)

    def load(self, path: "str | bytes") -> None:
        """Change the grammar. A model that is the same stays in memory."""
        self._set_up(Table(path, self._table), self._table)
        self._restart(0)

    def _set_up(self, table: Table, old: "Table | None") -> None:
        model = table.model
        if old and old.model["hash"] == model["hash"]:
            front, scorer = self._front, self._scorer
        else:
            front = FrontEnd(table, self._rate)
            scorer = _scorer(table, front.features_at)
        borrowers = [stage for stage in (front, scorer) if hasattr(stage, "borrow")]
        search = Search(table, scorer.costs_at, max([each.scratch_bytes for each in borrowers]))
        self._decider = Decider(table, search, *self._settings)
        for stage in borrowers:
            stage.borrow(search.scratch)
        self._table, self._search = table, search
        self._front: FrontEnd = front
        self._scorer: Any = scorer

    def _restart(self, lead: int) -> None:
        self._front.reset()
        self._scorer.reset()
        self._search.reset(lead)
        self._decider.forget(self._steps)
        self._gate = Gate()
        self._filling = self._scorer.delay
        self._slept = 0
        self._has_half = False

    def _bytes_in(self, samples: "Any") -> int:
        if type(samples) is bytearray:
            return len(samples)
        if len(samples):
            # A board's memoryview does not tell its item size, and this way allocates.
            width = len(bytes(memoryview(samples)[:1]))
            if width > 2 or getattr(samples, "dtype", "int16") != "int16":
                raise TypeError("samples must be mono 16-bit integers, or their bytes")
            self._chunk, self._width = samples, width
        return len(samples) * self._width

    def _collect(self) -> "Sequence[Command]":
        commands = self._decider.commands
        if not commands:
            return ()
        self._decider.commands = []
        return commands
