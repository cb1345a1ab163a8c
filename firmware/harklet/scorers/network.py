"""The network scorer: a step's features in, a cost for every senone out.

Its sections are the codebook, the first dense layer, a filter and a dense layer for each
block and for the narrowing, and the last dense layer.
"""

from struct import pack_into

from ..kernels.dense import GROUP_ROWS, Input
from ..kernels.network import PAIRS_BYTES, Filter, Network, Past, forget, score
from ..portable import address, allocate
from ..table import Table
from ..table.model_checks import FEATURES
from ..table.table_format import NETWORK


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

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

        # The scratch holds the pairs, each run's sums, the list of inputs, and the stream.
        most_inputs = max(FEATURES, channels, GROUP_ROWS * sections[-2][0])
        most_runs = most_inputs // 8 + 1
        inputs = PAIRS_BYTES + 2 * GROUP_ROWS * most_runs
        stream = inputs + Input.SIZE * (most_inputs + most_runs)
        self.scratch_bytes = stream + 2 * max(GROUP_ROWS * sections[-1][0], most_inputs)

        self._network = allocate(Network.SIZE + 8 * len(sections))
        self._network_at = address(self._network)
        fields = [features_at, address(self._past), self.costs_at, senones, len(filters)]
        fields += [PAIRS_BYTES, inputs, stream]
        fields += map(address, sections)
        pack_into(f"<3Q5I{len(sections)}Q", self._network, 0, *fields)

    def reset(self) -> None:
        """Forget the steps so far."""
        forget(address(self._past), len(self._past) // 4)

    def step(self, work: int) -> None:
        """It works in the `scratch_bytes` at `work`."""
        score(self._network_at, work)
