"""Scores sound once, so that any grammar of that model can hear it for the cost of its search."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from harklet.command import Command
from harklet.recognizer import Recognizer
from harklet_host.audio import RATE, Samples
from harklet_host.events import rejections_to


class Step(NamedTuple):
    """The senones' costs are none in sleep, and several steps' on waking."""

    energy: int
    costs: list[bytes]


class _Scoring(Recognizer):
    def __init__(self, table: bytes, rate: int) -> None:
        super().__init__(table, rate)
        self.steps: deque[Step] = deque()
        vars(self._search)["step"] = lambda silence: 0

    def _step(self) -> None:
        self.steps.append(Step(self._front.energy, []))
        super()._step()

    def _hear(self, steps_ago: int) -> None:
        super()._hear(steps_ago)
        self.steps[-1].costs.append(bytes(self._scorer.costs))


def score(table: bytes, blocks: Iterable[Samples], rate: int = RATE) -> Iterator[Step]:
    """The sound, and the silence after it. Neither costs nor sleep depend on the grammar."""
    scoring = _Scoring(table, rate)
    for block in blocks:
        scoring.feed(block)
        while scoring.steps:
            yield scoring.steps.popleft()
    scoring.flush()
    yield from scoring.steps


class Replay(Recognizer):
    """The firmware's gate, search and decision, on steps that are already scored."""

    def __init__(self, table: bytes, on_rejected: Callable[[Command], None] | None = None) -> None:
        super().__init__(table, on_event=rejections_to(on_rejected))
        self._costs: Iterator[bytes] = iter(())
        vars(self._front)["compute"] = lambda work, steps_ago: None
        vars(self._scorer)["step"] = self._next_costs

    def hear(self, steps: Iterable[Step]) -> list[Command]:
        for self._front.energy, costs in steps:
            self._costs = iter(costs)
            self._step()
        return list(self.commands())

    def _next_costs(self, work: int) -> None:
        self._scorer.costs[:] = next(self._costs)
