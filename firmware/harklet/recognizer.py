"""The recogniser for a program that brings its own samples."""

from .portable import address, allocate
from .stream import Command as Command
from .stream import Stages, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .decision.decider import OnEvent
    from .lists.filling import Sounds


class Recognizer(Stream):
    """Hears commands in mono 16-bit samples at 8 or 16 kHz, fed in chunks of any size.

    `window_ms` is how long after the wake phrase a command may start. `sensitivity` runs
    from 0 (fewest false commands) to 1 (fewest missed). `on_event(name, detail)` is told of
    "rejected" (the detail is the Command) and "wake_expired". `pause_ms` is how long a sentence
    that could go on waits for more: by default 1100, and 450 in dictation.
    """

    def __init__(
        self,
        path: "str | bytes",
        rate: int = 16000,
        window_ms: int = 5000,
        on_event: "OnEvent | None" = None,
        sensitivity: float = 0.5,
        pause_ms: "int | None" = None,
        stages: "Stages | None" = None,
    ) -> None:
        self._chunk: Any = None
        self._width = 2
        self._split = allocate(2)  # a sample that came in two chunks of bytes
        self._has_half = False
        super().__init__(stages or Stages(), path, rate, window_ms, on_event, sensitivity, pause_ms)

    def feed(self, samples: "Any") -> "Sequence[Command]":
        """Take a buffer of samples, or of their bytes. Returns the commands that it completed."""
        size = len(samples) * self._width if samples is self._chunk else self._bytes_in(samples)
        if size:
            at = address(samples)
            if self._has_half:
                self._split[1] = samples[0] & 255
                self.take(address(self._split), 1)
                at += 1
                size -= 1
            self.take(at, size >> 1)
            self._has_half = size & 1 == 1
            if self._has_half:
                self._split[0] = samples[-1] & 255
        return self.commands()

    def flush(self) -> "Sequence[Command]":
        """Hear silence until whatever was said is decided. What is fed next starts afresh."""
        steps, decider = self._steps, self._decider
        for n in range(self._scorer.delay + decider.settled):
            if n > self._scorer.delay and decider.quiet >= decider.settled:
                break
            self._front.pad()
            self._step()
        decider.give_up()
        self._steps = steps
        self._restart(0)
        return self.commands()

    def set_list(self, name: str, names: "Iterable[str]", sounds: "Sounds" = None) -> None:
        """Give `<LIST:name>` these names, and forget the sentence so far.

        `sounds` may have a respelling or phones, or several, for any name. On an error the old
        names stay.
        """
        from .lists.filling import set_list

        set_list(self, name, names, sounds)

    def reset(self) -> None:
        """Forget the sentence so far. The clock, `only` and the wake window stay as they are."""
        self._restart(0)

    def _restart(self, lead: int) -> None:
        super()._restart(lead)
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
