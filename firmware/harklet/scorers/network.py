"""The network scorer: a step's features in, a cost for every senone out.

Its sections are the codebook, the first dense layer, a filter and a dense layer for each
block and for the narrowing, and the last dense layer.
"""

from ..kernels import DSP, THUMB
from ..portable import address, allocate, const
from ..table import Table
from ..table.model_checks import FEATURES, GROUP
from ..table.table_format import NETWORK

if not THUMB:
    from ..kernels.activations import convolve, gather
    from ..kernels.dense import multiply, pair_up, to_costs
elif DSP:
    from ..kernels.activations_thumb import gather
    from ..kernels.dense_thumb import pair_up, to_costs
    from ..kernels.layers_dsp import convolve, multiply
else:
    from ..kernels.activations_thumb import convolve, gather
    from ..kernels.dense_thumb import multiply, pair_up, to_costs

_DELAY = const(2)  # a byte of a filter
_PAIRS_BYTES = const(1024)
_ADDS = const(2)  # the byte that tells `multiply` whether a layer adds to the stream


class Scorer:
    """After `step`, `costs` describes the step that came `delay` steps before."""

    def __init__(self, table: Table, features_at: int) -> None:
        self._sections = sections = table.sections(NETWORK)
        senones: int = table.model["senones"]
        channels = GROUP * sections[1][0]
        narrow = GROUP * sections[-2][0]
        self.delay = 0
        filters = range(2, len(sections) - 1, 2)  # the last is the narrowing's
        self._past = allocate(8 * channels * len(filters))
        self.costs = allocate(senones)
        self.costs_at = address(self.costs)
        self._blocks: list[tuple[int, int, int]] = []
        for n in filters:
            past_at = address(self._past) + 8 * channels * len(self._blocks)
            self._blocks.append((address(sections[n]), past_at, address(sections[n + 1])))
            self.delay += sections[n][_DELAY]
            sections[n + 1][_ADDS] = n != filters[-1]
        sections[1][_ADDS] = sections[-1][_ADDS] = 0

        # The scratch holds the pairs, each run's sums, the list of activations, and the stream.
        inputs = max(FEATURES, channels, narrow)
        entries = _PAIRS_BYTES + 32 * (inputs // 8 + 1)
        stream = entries + 8 * (inputs + inputs // 8 + 1)
        self.scratch_bytes = stream + 2 * max(GROUP * sections[-1][0], inputs)
        codebook, first, last = address(sections[0]), address(sections[1]), address(sections[-1])
        # One tuple is quicker than eight attributes.
        self._plan = codebook, first, last, features_at, narrow, senones, entries, stream
        self.reset()

    def reset(self) -> None:
        """Forget the steps so far."""
        past = memoryview(self._past)
        past[:2] = b"\x00\x80"
        done = 2
        while done < len(past):
            more = min(done, len(past) - done)
            past[done : done + more] = past[:more]
            done += more

    def step(self, work: int) -> None:
        """It works in the `scratch_bytes` at `work`."""
        codebook, first, last, features_at, narrow, senones, entries, stream = self._plan
        entries += work
        stream += work
        run_filter, run_dense = convolve, multiply  # a local is quicker to find
        pair_up(codebook, work)
        gather(FEATURES, entries, features_at, 0)
        run_dense(entries, work, first, stream)
        for taps, past, weights in self._blocks:
            run_filter(taps, past, stream, entries)
            run_dense(entries, work, weights, stream)
        gather(narrow, entries, stream, 1)
        run_dense(entries, work, last, stream)
        to_costs(senones, stream, self.costs_at)
