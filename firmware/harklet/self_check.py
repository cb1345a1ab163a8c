"""A recogniser that keeps a checksum of each stage's work, to hold a board against the desktop."""

from .recognizer import Recognizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class SelfCheck(Recognizer):
    """`checksums` are of the front end, the scorer, the search and the decision.

    It is given `crc32`, since a module that imports a library keeps its names unshortened.
    """

    def __init__(self, path: "str | bytes", crc32: "Callable[[Any, int], int]") -> None:
        super().__init__(path, 16000, 5000, lambda name, detail: None)
        self.checksums = [0, 0, 0, 0]
        self.best_odds = -1 << 20  # of the sentences that were weighed
        self._crc32 = crc32
        verifier: Any = self._decider.verifier
        weigh = verifier.weigh

        def noting(*arguments: int) -> int:
            odds: int = weigh(*arguments)
            self._note(3, str(odds).encode())
            self.best_odds = max(self.best_odds, odds)
            return odds

        verifier.weigh = noting

    def _note(self, stage: int, content: object) -> None:
        self.checksums[stage] = self._crc32(content, self.checksums[stage])

    def note_stages(self) -> None:
        """After each step."""
        search = self._search
        self._note(0, self._front.features)
        self._note(0, str((self._front.energy, self._front.level)).encode())
        self._note(1, self._scorer.costs)
        self._note(2, memoryview(search.work)[search.records : search.scratch_at - search.at])
        self._note(3, self._decider.verifier.evidence)

    def babble(self, block: bytes, noise: bytes, silence_cost: int, steps: int) -> None:
        """Hear one step's samples again and again, with stretches of `noise` for their costs.

        No clip is a sentence of every grammar. Even costs are, so they reach the decision.
        """
        scorer, gate = self._scorer, self._gate
        costs = scorer.costs
        scorer.step = lambda scratch_at: None
        gate.sleeps = lambda *arguments: False  # type: ignore[method-assign]
        for step in range(steps):
            at = 7 * step % (len(noise) - len(costs))
            costs[:] = noise[at : at + len(costs)]
            costs[0] = silence_cost
            self.feed(block)
            self.note_stages()
