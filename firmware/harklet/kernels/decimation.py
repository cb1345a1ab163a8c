"""From a PDM microphone's bits, or an ADC's readings, to 16-bit samples at 16 kHz.

    bits, 1,024 kHz -> sinc^3 -> 128 kHz -> sinc^4 -> droop compensation -> 32 kHz
    readings, 32 kHz ------------------------------------------------------> 32 kHz
    32 kHz -> half-band filter -> 16 kHz -> DC blocker

`samples` may be the input's own address, as they are shorter.
"""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i16, i32, kernel, u8, u16, unrolled, walk

SETTLING_SAMPLES = 32  # after a gap, in which the filters forget what came before it
_CHUNK = 60  # samples
_HISTORY = 18  # values at 32 kHz that the half-band filter needs from before a chunk
_RAIL = 64  # counts. A pin so near a rail gives silence, not the converter's own noise


class Filters(Struct):
    settling: i32  # samples that are yet to be muted
    offset: i32  # the DC level, in Q10 of a sample
    recent: Annotated[Array[i32], _HISTORY + 2 * _CHUNK]  # at 32 kHz, in samples, under 2**19


class PdmFilters(Struct):
    last: Filters
    partial: i32  # the sinc^3's next three outputs so far, in 10 bits each from the top
    integrators: Annotated[Array[i32], 4]  # these and the combs wrap, as a CIC filter's may
    combs: Annotated[Array[i32], 4]
    earlier: Annotated[Array[i32], 2]  # the sinc^4's last outputs, at most 2**16 from zero
    weights: Annotated[Array[i32], 256]  # what each byte of bits adds to `partial`


@kernel
def make_weights(filters: PdmFilters) -> None:
    """The sinc^3 has 22 taps, which sum to 512. A byte's lowest bit is its newest."""
    weights = filters.weights
    weights[0] = 0
    for bit in range(8):
        rising, falling = (bit + 1) * (bit + 2) >> 1, (6 - bit) * (7 - bit) >> 1
        taps = rising << 22 | 64 - rising - falling << 12 | falling << 2
        for lower in range(1 << bit):
            weights[(1 << bit) + lower] = weights[lower] + taps


@kernel
def from_bits(filters: PdmFilters, bits: Array[u8], samples: Array[i16], count: int) -> None:
    """Each sample takes two 32-bit words, whose top bits came first. The gain is 18 dB."""
    while count > 0:
        chunk = min(count, _CHUNK)
        values = filters.last.recent + _HISTORY
        integrate(filters, bits, values, 2 * chunk)
        differentiate(filters, values, 2 * chunk)
        halve(filters.last, samples, chunk)
        bits, samples, count = bits + 8 * chunk, samples + chunk, count - chunk


@kernel
def integrate(filters: PdmFilters, bits: Array[u8], values: Array[i32], count: int) -> None:
    """The sinc^3, by one look-up for each byte, and the sinc^4's integrators."""
    partial, sums, weights = filters.partial, filters.integrators, filters.weights
    first, second, third, fourth = sums[0], sums[1], sums[2], sums[3]
    for value in walk(count, values):
        for n in unrolled(4):
            partial = (partial << 10) + weights[bits[3 - n]]
            first += partial >> 22 & 1023
            second += first
            third += second
            fourth += third
        value[0] = fourth
        bits += 4
    filters.partial = partial
    sums[0], sums[1], sums[2], sums[3] = first, second, third, fourth


@kernel
def differentiate(filters: PdmFilters, values: Array[i32], count: int) -> None:
    """The sinc^4's combs; then three taps that give back the 2.7 dB that it takes at 7 kHz."""
    combs, earlier = filters.combs, filters.earlier
    first, second, third, fourth = combs[0], combs[1], combs[2], combs[3]
    for value in walk(count, values):
        level = value[0]
        first, level = level, level - first
        second, level = level, level - second
        third, level = level, level - third
        fourth, level = level, level - fourth
        value[0] = (level & 0x3FFFF) - 0x10000
    combs[0], combs[1], combs[2], combs[3] = first, second, third, fourth
    last, before_last = earlier[0], earlier[1]
    for value in walk(count, values):
        level = value[0]
        value[0] = 22 * last - 3 * (level + before_last) >> 2
        last, before_last = level, last
    earlier[0], earlier[1] = last, before_last


@kernel
def from_readings(filters: Filters, readings: Array[u16], samples: Array[i16], count: int) -> None:
    """Each sample takes two 12-bit readings. The converter's whole range fills 16 bits."""
    while count > 0:
        chunk = min(count, _CHUNK)
        for reading, value in walk(2 * chunk, readings, filters.recent + _HISTORY):
            value[0] = clamp(reading[0], _RAIL, 4095 - _RAIL) - 2048 << 4
        halve(filters, samples, chunk)
        readings, samples, count = readings + 2 * chunk, samples + chunk, count - chunk


@kernel
def halve(filters: Filters, samples: Array[i16], count: int) -> None:
    """Flat to 6.5 kHz, and 43 dB down from 10 kHz. The DC blocker's corner is at 20 Hz."""
    x, offset = filters.recent, filters.offset
    for sample in walk(count, samples):
        level = 512 * x[9] + 321 * (x[8] + x[10]) - 96 * (x[6] + x[12]) + 45 * (x[4] + x[14])
        level += 11 * (x[0] + x[18]) - 22 * (x[2] + x[16])  # Q10, under 2**30
        if filters.settling:
            filters.settling -= 1
            offset = level
        level -= offset
        offset += level >> 7
        sample[0] = clamp(level + 512 >> 10, -32768, 32767)
        x += 2
    filters.offset = offset
    for kept, value in walk(_HISTORY, filters.recent, x):
        kept[0] = value[0]
