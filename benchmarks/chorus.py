"""Many grammars of one model hear the same sound, for the cost of one front end and scorer."""

from collections import deque
from collections.abc import Iterator, Mapping

from harklet.command import Command
from harklet.recognizer import Recognizer
from harklet_host.audio import Samples


class _Leader(Recognizer):
    def __init__(self, table: bytes, queues: list[deque[bytes]]) -> None:
        super().__init__(table)
        self._queues = queues

    def _hear(self, steps_ago: int) -> None:
        super()._hear(steps_ago)
        for queue in self._queues:
            queue.append(bytes(self._scorer.costs))


class _Follower(Recognizer):
    """Neither senone costs nor sleep depend on the grammar, so the leader's costs are its own."""

    def __init__(self, table: bytes, queue: deque[bytes]) -> None:
        super().__init__(table)
        self._queue = queue
        vars(self._front)["compute"] = vars(self._scorer)["step"] = lambda *_: None

    def _hear(self, steps_ago: int) -> None:
        self._scorer.costs[:] = self._queue.popleft()
        super()._hear(steps_ago)


class Chorus:
    def __init__(self, tables: Mapping[str, bytes]) -> None:
        first, *others = tables
        queues = {name: deque[bytes]() for name in others}
        self._recognizers: dict[str, Recognizer] = {
            first: _Leader(tables[first], list(queues.values())),
            **{name: _Follower(tables[name], queue) for name, queue in queues.items()},
        }

    def hear(self, block: Samples | None) -> Iterator[tuple[str, Command]]:
        """Each command with its table's name. None ends the sound."""
        for name, recognizer in self._recognizers.items():
            for command in recognizer.flush() if block is None else recognizer.feed(block):
                yield name, command
