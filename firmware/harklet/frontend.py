"""Samples in, log-mel features out: three frames of 33 for each 30 ms step."""

from struct import pack_into

from .kernels.features import FEATURES_OFFSET, SCRATCH_BYTES, Analysis, analyse
from .kernels.samples import STEP_SAMPLES, Audio, energy, store, voice_level
from .portable import address, allocate, const, set_up
from .table import Table
from .table.table_format import FRONT_END

_FOREVER = const(4096)  # steps, in which any peak decays to nothing
_FIRST_PEAK = const(1 << 19)


class FrontEnd:
    """Call `take` until `step_ready`; then, before taking more, `compute` if the step matters.

    `energy` is the newest whole step's level above about 1 kHz, in 1/8 of a doubling of power
    (0.38 dB): 0 for digital silence, and about 81 for white noise of one LSB. `level` is its
    `voice_level`.
    """

    scratch_bytes = SCRATCH_BYTES

    @set_up
    def __init__(self, table: Table, rate: int = 16000) -> None:
        if rate != 16000 and rate != 8000:
            raise ValueError("the rate must be 16000 or 8000")
        sections = table.sections(FRONT_END)
        self._tables = sections[:1] + sections[-3:]  # window, cosines, slopes and scales
        self._spread = 16000 // rate - 1  # at 8 kHz, each sample is held for two
        self._audio = allocate(Audio.SIZE)
        self._audio_at = address(self._audio)
        self._analysis = allocate(Analysis.SIZE)
        self._analysis_at = address(self._analysis)
        pack_into("<4Q", self._analysis, 0, *map(address, self._tables))
        self.features_at = self._analysis_at + FEATURES_OFFSET
        self.features = memoryview(self._analysis)[FEATURES_OFFSET:]
        self.reset()

    def reset(self) -> None:
        """Forget all audio, as at the start."""
        pack_into("<III", self._audio, Audio.newest, 0, 0, 0)
        pack_into("<III", self._analysis, Analysis.peak, _FIRST_PEAK, 0, self._spread)
        self._filled = 0  # samples of the step
        self._behind = _FOREVER  # whole steps since the last that was computed
        self.step_ready = False
        self.energy = self.level = 0

    def take(self, samples_at: int, count: int, pace: int = 2) -> int:
        """Copy 16-bit samples, no further than the end of the step. Returns how many."""
        spread, filled = self._spread, self._filled
        count <<= spread
        self.step_ready = ready = count >= STEP_SAMPLES - filled
        if ready:
            count = STEP_SAMPLES - filled
        if count:
            store(self._audio_at, samples_at, filled, count, pace >> spread)
        if ready:
            self._filled = 0
            self.energy = energy(self._audio_at)
            self.level = voice_level(self._audio_at)
            if self._behind < _FOREVER:
                self._behind += 1
        else:
            self._filled = filled + count
        return count >> spread

    def pad(self) -> None:
        """Finish the step, or make a whole one, with silence that joins on without a click."""
        self.take(self._audio_at + Audio.newest, STEP_SAMPLES, 0)

    def compute(self, work: int, steps_ago: int = 0) -> None:
        """Make a step's features, in the `scratch_bytes` at `work`.

        Steps may be left out, but must be computed in order.
        """
        analyse(self._analysis_at, self._audio_at, work, steps_ago, self._behind - steps_ago - 1)
        self._behind = steps_ago
