"""A step's log-mel features: for each of three frames, 32 bands less their mean, and loudness."""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i32, kernel, u8, u16, unrolled
from .fft import POINTS, Point, Tables, make_tables, transform
from .samples import HISTORY_SAMPLES, STEP_SAMPLES, Audio
from .spectrum import BANDS, Band, Weight, mel_filter, power, window

FRAMES = 3
FRAME_FEATURES = BANDS + 1
SCRATCH_BYTES = POINTS * Point.SIZE

_HOP = 160  # samples
_PEAK_DECAY = 128  # for each frame


class Scales(Struct):
    floors: Annotated[Array[i32], BANDS]  # a power that is added to each band
    logs: Annotated[Array[u8], 128]  # Q8 of log2(1 + n / 128)
    gains: Annotated[Array[u8], BANDS]  # Q7, which even out 8 kHz audio


class Analysis(Struct):
    """It begins with the addresses of four of a model's front-end sections."""

    shape: Array[Weight]
    cosines: Array[u16]
    slopes: Array[u8]
    scales: Array[Scales]
    peak: i32  # the recent peak of loudness, in Q13 of log2
    missed: i32  # frames since the last one that was computed
    narrowband: i32  # 1 for 8 kHz audio
    features: Annotated[Array[u8], FRAMES * FRAME_FEATURES]  # 128 stands for zero


FEATURES_OFFSET = int(Analysis.features)


@kernel
def analyse(
    analysis: Analysis, audio: Audio, points: Array[Point], steps_ago: int, missed_steps: int
) -> None:
    """Make the features of a step. `points` is scratch."""
    if missed_steps > 0:
        analysis.missed = FRAMES * missed_steps
    tables, bands = Tables.local(), Array[Band].local(BANDS + 2)
    make_tables(tables, analysis.cosines)
    samples = audio.step + (-HISTORY_SAMPLES - steps_ago * STEP_SAMPLES)
    for frame in range(FRAMES):
        shift = window(Array[i32](points), samples + frame * _HOP, analysis.shape)
        transform(points, tables.twiddles)
        power(points, tables.order, analysis.cosines)
        if analysis.narrowband:  # above 4 kHz there are only images of what is below
            for k in range(POINTS // 2, POINTS):
                points[tables.order[k]].re = 0
        bands[0].low = bands[0].high = 0
        mel_filter(points, tables.order, analysis.slopes, bands)
        normalise(analysis, bands + 1, shift, analysis.features + frame * FRAME_FEATURES)


@kernel
def normalise(analysis: Analysis, bands: Array[Band], shift: int, out: Array[u8]) -> None:
    """From the band powers of a frame that was shifted so far, to its features."""
    mean = 0  # Q13 of log2, being the sum of 32 levels in Q8
    for band in range(BANDS):
        bands[band].low = level = _log_power(analysis, band, bands[band], shift)
        mean += level
    for band in range(BANDS):
        out[band] = _feature((bands[band].low << 5) - mean)
    out[BANDS] = _feature(mean - _follow_peak(analysis, mean) + (32 << 10))


def _log_power(analysis: Analysis, number: int, band: Band, shift: int) -> int:
    """Q8 of log2, by way of a floating-point number."""
    scales = analysis.scales[0]
    mantissa, exponent = band.high + (band.low >> 16), 2 * shift
    if mantissa >> 13:
        exponent += 16
    else:
        mantissa = mantissa << 16 | band.low & 0xFFFF
    if analysis.narrowband:
        mantissa = (mantissa >> 7) * scales.gains[number]
    if mantissa == 0:
        exponent = 0
    if exponent < 31:
        mantissa += scales.floors[number] >> exponent
    mantissa += 128  # from 2**7 to under 2**31
    for halving in unrolled(5):
        bits = 16 >> halving
        if mantissa >> bits + 7:
            mantissa >>= bits
            exponent += bits
    return scales.logs[mantissa & 127] + (exponent << 8)


def _follow_peak(analysis: Analysis, loudness: int) -> int:
    peak = analysis.peak
    if analysis.missed:
        # Over frames as quiet as this one, it would have decayed, but no lower than they are.
        peak = max(min(peak, loudness), peak - analysis.missed * _PEAK_DECAY)
        analysis.missed = 0
    peak -= _PEAK_DECAY
    if peak < loudness:
        peak += loudness - peak >> 2
    analysis.peak = peak
    return peak


def _feature(level: int) -> int:
    """From Q13 of log2 to a byte, in 1/8 of a doubling."""
    return clamp(level + 512 >> 10, -127, 127) + 128
