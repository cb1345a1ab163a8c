"""The network scorer: a step's features in, a cost for every senone out.

Its sections are the codebook, the first dense layer, a filter and a dense layer for each
block and for the narrowing, and the last dense layer.
"""

from struct import pack_into

from ..kernels.dense import Input
from ..kernels.network import Filter, Network, Past, score
from ..portable import POINTER_BYTES, address, allocate, set_up
from ..table import Table
from ..table.table_format import FEATURES, GROUP_ROWS, NETWORK


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

    @set_up
    def __init__(self, table: Table, features_at: int) -> None:
        self._sections = sections = table.sections(NETWORK)
        senones: int = table.model["senones"]
        channels = GROUP_ROWS * sections[1][0]
        filters = sections[2:-1:2]  # the last is the narrowing's
        self.delay = 0
        for taps in filters:
            self.delay += taps[Filter.delay]
        self._past = allocate(Past.SIZE * channels * len(filters))
        self.costs = allocate(senones)
        self.costs_at = address(self.costs)

        # The scratch holds a list of inputs and the stream. The last list is short, and
        # the scores follow it. A run has at least eight inputs, and one entry ends it.
        narrow, scores = GROUP_ROWS * sections[-2][0], GROUP_ROWS * sections[-1][0]
        widest = max(FEATURES, channels, narrow)
        stream = 9 * widest + Input.SIZE & ~3
        last_end = 9 * narrow + Input.SIZE + 2 * scores
        self.scratch_bytes = max(stream + 2 * widest, last_end)

        self._network = allocate(Network.SIZE + POINTER_BYTES * len(sections))
        self._network_at = address(self._network)
        fields = [features_at, address(self._past), self.costs_at, senones, len(filters), stream]
        fields += map(address, sections)
        pack_into("<3Q3I" + "Q" * len(sections), self._network, 0, *fields)

    def reset(self) -> None:
        """Forget the steps so far."""
        pack_into(str(len(self._past)) + "s", self._past, 0, b"")  # zeros, with no copy to allocate

    def step(self, work: int) -> None:
        """It works in the `scratch_bytes` at `work`."""
        score(self._network_at, work)
