"""The classic scorer, of a model of a user's own words: discrete HMMs on quantised cepstra.

Its first section is the cepstra's basis. The second is how many of the first senones are kinds
of silence, a bias for each senone, and for the host a count for each. Every other section is a
stream: a codebook for one pair of the vector's numbers, and a row of costs for each entry.
"""

from ..kernels.classic import Vector, add_costs, describe, finish, measure_height
from ..portable import address, allocate, set_up
from ..table import Table
from ..table.table_format import CLASSIC

# Where each stream's pair is in the vector. The most telling are first: a small model has fewer.
PAIRS = b"\x00\x02\x04\x06\x0c\x0e\x10\x08\x18\x12\x0a\x1a\x14\x1c\x16\x1e"


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

    delay = 1
    scratch_bytes = 0

    @set_up
    def __init__(self, table: Table, features_at: int) -> None:
        self._sections = sections = table.sections(CLASSIC)
        senones = table.model["senones"]
        self._vector = allocate(Vector.SIZE)
        self._floor = allocate(4)
        self._totals = allocate(2 * senones)
        self.costs = allocate(senones)

        self.costs_at = address(self.costs)
        self._features_at = features_at
        self._vector_at = address(self._vector)
        self._floor_at = address(self._floor)
        self._totals_at = address(self._totals)
        self._basis_at = address(sections[0])
        self._biases_at = address(sections[1]) + 1
        self._senones, self._silences = senones, sections[1][0]
        self._streams = [
            (address(stream), self._vector_at + PAIRS[n]) for n, stream in enumerate(sections[2:])
        ]

    def reset(self) -> None:
        """Forget the steps so far."""
        self._vector[Vector.started] = 0
        self._floor[:] = bytes(4)

    def step(self, work: int) -> None:
        totals, row_bytes = self._totals_at, self._senones >> 1
        measure_height(self._floor_at, self._features_at)
        describe(self._vector_at, self._features_at, self._basis_at)
        for stream, pair in self._streams:
            add_costs(totals, stream, pair, row_bytes)
        finish(totals, self.costs_at, self._biases_at, self._senones, self._silences)
