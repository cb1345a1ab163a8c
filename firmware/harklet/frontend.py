"""Samples in, log-mel features out: three frames of 33 for each 30 ms step."""

from struct import pack_into

from .kernels import THUMB
from .portable import address, allocate, const
from .table import Table
from .table.table_format import FRONT_END

if not THUMB:
    from .kernels.fft import transform
    from .kernels.levels import energy, features, store
    from .kernels.spectrum import bands, power, window
else:
    from .kernels.fft_thumb import transform
    from .kernels.levels_thumb import energy, features, store
    from .kernels.spectrum_thumb import bands, power, window

KEPT_STEPS = const(2)  # how many steps before the newest can still be computed
FIRST_BIN = const(4)  # those below are in no band

_STEP = const(480)
_HOP = const(160)
_NEWEST = const(12 + 2 * 1216)  # the step's byte offset in the audio buffer; see `levels`
_HISTORY = const(241)  # the samples that a step's first frame needs from before it
_FOREVER = const(4096)  # steps, in which any peak decays to nothing
_PEAK = const(256)  # byte offsets in the buffer that starts with the band sums
_FEATURES = const(_PEAK + 12)


class FrontEnd:
    """Call `take` until `step_ready`; then, before taking more, `compute` if the step matters.

    `energy` is the newest whole step's level above about 1 kHz, in 1/8 of a doubling of power
    (0.38 dB): 0 for digital silence, and about 81 for white noise of one LSB.
    """

    scratch_bytes = 2048  # the FFT's points

    def __init__(self, table: Table, rate: int = 16000) -> None:
        if rate != 16000 and rate != 8000:
            raise ValueError("the rate must be 16000 or 8000")
        self._tables = table.sections(FRONT_END)
        self._tables_at = tuple(address(section) for section in self._tables)
        self._spread = 16000 // rate - 1  # at 8 kHz, each sample is held for two
        self._heard = self._tables[2]  # where each bin's power is
        if self._spread:
            self._heard = allocate(256)  # from 4 kHz up, in bin 0, which is always empty
            memoryview(self._heard)[:128] = memoryview(self._tables[2])[:128]
        self._heard_at = address(self._heard) + FIRST_BIN
        self._audio = allocate(_NEWEST + 2 * _STEP)
        self._sums = allocate(_FEATURES + 99)
        self._audio_at = address(self._audio)
        self.features_at = address(self._sums) + _FEATURES
        self.features = memoryview(self._sums)[_FEATURES:]
        self.reset()

    def reset(self) -> None:
        """Forget all audio, as at the start."""
        pack_into("<III", self._audio, 0, 0, 0, 0)
        pack_into("<III", self._sums, _PEAK, 1 << 19, 0, self._spread)
        self._room = _STEP
        self._behind = _FOREVER  # whole steps since the last that was computed
        self.step_ready = False
        self.energy = 0

    def take(self, samples_at: int, count: int) -> int:
        """Copy 16-bit samples, no further than the end of the step. Returns how many."""
        spread = self._spread
        room = self._room
        count <<= spread
        if count < room:
            if count:
                store((_STEP - room) << 9 | count, self._audio_at, samples_at, 2 >> spread)
            self._room = room - count
            self.step_ready = False
            return count >> spread
        self._finish(samples_at, 2 >> spread)
        return room >> spread

    def pad(self) -> None:
        """Finish the step, or make a whole one, with silence that joins on without a click."""
        self._finish(self._audio_at, 0)

    def _finish(self, samples_at: int, pace: int) -> None:
        room = self._room
        store((_STEP - room) << 9 | room, self._audio_at, samples_at, pace)
        self._room = _STEP
        self.step_ready = True
        self.energy = energy(self._audio_at)
        if self._behind < _FOREVER:
            self._behind += 1

    def compute(self, work: int, steps_ago: int = 0) -> None:
        """Make a step's features, in the `scratch_bytes` at `work`.

        Steps may be left out, but must be computed in order.
        """
        sums = self.features_at - _FEATURES
        shape, twiddles, order, cosines, slopes, scales = self._tables_at
        missed = self._behind - steps_ago - 1
        if missed > 0:
            pack_into("<I", self._sums, _PEAK + 4, 3 * missed)
        self._behind = steps_ago
        frame = self._audio_at + (_NEWEST - 2 * _HISTORY) - steps_ago * (2 * _STEP)
        for out in range(sums + _FEATURES, sums + (_FEATURES + 99), 33):
            shift = window(work, frame, shape)
            transform(work, twiddles)
            power(work, order, cosines)
            bands(work, slopes, self._heard_at, sums)
            features(shift, sums, scales, out)
            frame += 2 * _HOP
