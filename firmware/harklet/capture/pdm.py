"""What a PDM microphone needs on any board."""

from struct import pack_into

from ..kernels.decimation import SETTLING_SAMPLES, Filters, PdmFilters, from_bits, make_weights
from ..portable import address, allocate, const

PDM_FAULT = const("no signal: a wire is off, or CLK and DAT are swapped; try `harklet mic`")


class PdmDecimator:
    def __init__(self) -> None:
        self._filters = allocate(PdmFilters.SIZE)
        self._filters_at = address(self._filters)
        make_weights(self._filters_at)
        self.restart()

    def restart(self) -> None:
        """After a gap, which would otherwise be a click."""
        pack_into("<i", self._filters, Filters.settling, SETTLING_SAMPLES)

    def convert(self, bits_at: int, samples_at: int, count: int) -> None:
        from_bits(self._filters_at, bits_at, samples_at, count)
