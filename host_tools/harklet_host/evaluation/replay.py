"""Scores sound once, so that any grammar of that model can hear it for the cost of its search."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from harklet.command import Command
from harklet.frontend import FrontEnd
from harklet.gate import Gate
from harklet.portable import address, allocate
from harklet.recognizer import Recognizer
from harklet.search.viterbi import Search
from harklet.stages import Stages
from harklet.table import Table
from harklet_host.api import rejections_to
from harklet_host.audio import RATE, Samples


class Step(NamedTuple):
    """The senones' costs are none in sleep, and several steps' on waking."""

    energy: int
    level: int
    costs: list[bytes]


class GivenScorer:
    """A scorer whose costs are known already: each step takes the oldest that is `waiting`."""

    scratch_bytes = 0

    def __init__(self, senones: int, delay: int) -> None:
        self.delay = delay
        self.costs = allocate(senones)
        self.costs_at = address(self.costs)
        self.waiting: deque[bytes] = deque()

    def reset(self) -> None:
        pass

    def step(self, work: int) -> None:
        self.costs[:] = self.waiting.popleft()


class _NotingGate(Gate):
    def __init__(self, scoring: "_Scoring") -> None:
        super().__init__()
        self._scoring = scoring

    def sleeps(self, energy: int, idle: bool) -> bool:
        self._scoring.steps.append(Step(energy, self._scoring.front.level, []))
        return super().sleeps(energy, idle)


class _NotingScorer:
    def __init__(self, scorer: Any, steps: deque[Step]) -> None:
        self._scorer, self._steps = scorer, steps
        self.delay, self.scratch_bytes = scorer.delay, scorer.scratch_bytes
        self.costs, self.costs_at, self.reset = scorer.costs, scorer.costs_at, scorer.reset

    def step(self, work: int) -> None:
        self._scorer.step(work)
        self._steps[-1].costs.append(bytes(self.costs))


class _NoSearch(Search):
    def step(self, silence_cost: int) -> int:
        return 0


class _Scoring(Stages):
    def __init__(self) -> None:
        self.steps: deque[Step] = deque()

    def gate(self) -> Gate:
        return _NotingGate(self)

    def front_end(self, table: Table, rate: int) -> FrontEnd:
        self.front = super().front_end(table, rate)
        return self.front

    def scorer(self, table: Table, features_at: int) -> _NotingScorer:
        return _NotingScorer(super().scorer(table, features_at), self.steps)

    def search(self, table: Table, costs_at: int, scratch_bytes: int) -> Search:
        return _NoSearch(table, costs_at, scratch_bytes)


def score(table: bytes, blocks: Iterable[Samples], rate: int = RATE) -> Iterator[Step]:
    """The sound, and the silence after it. Neither costs nor sleep depend on the grammar."""
    scoring = _Scoring()
    recognizer = Recognizer(table, rate, stages=scoring)
    for block in blocks:
        recognizer.feed(block)
        while scoring.steps:
            yield scoring.steps.popleft()
    recognizer.flush()
    yield from scoring.steps


class _GivenFrontEnd(FrontEnd):
    """Takes any samples for one whole step, of the `energy` and `level` that it was given."""

    def take(self, samples_at: int, count: int, pace: int = 2) -> int:
        self.step_ready = True
        return count

    def compute(self, work: int, steps_ago: int = 0) -> None:
        pass


class _Replaying(Stages):
    def front_end(self, table: Table, rate: int) -> FrontEnd:
        self._front = _GivenFrontEnd(table, rate)
        return self._front

    def scorer(self, table: Table, features_at: int) -> GivenScorer:
        self._scorer = GivenScorer(table.model["senones"], super().scorer(table, features_at).delay)
        return self._scorer

    def give(self, step: Step) -> None:
        self._front.energy, self._front.level = step.energy, step.level
        self._scorer.waiting = deque(step.costs)


class Replay(Recognizer):
    """The firmware's gate, search and decision, on steps that are already scored."""

    def __init__(
        self,
        table: bytes,
        on_rejected: Callable[[Command], None] | None = None,
        search: type[Search] = Search,
        **settings: Any,
    ) -> None:
        self._replaying = _Replaying()
        self._replaying.search = search
        super().__init__(
            table, on_event=rejections_to(on_rejected), stages=self._replaying, **settings
        )

    def hear(self, steps: Iterable[Step]) -> list[Command]:
        for step in steps:
            self._replaying.give(step)
            self.take(0, 1)
        return list(self.commands())
