"""Runs the microphones' kernels on known bytes. `harklet doctor` lends it; it is not installed."""

from .kernels.decimation import PdmFilters, from_bits, from_readings, make_weights
from .kernels.framing import is_misframed
from .kernels.narrow import narrow
from .portable import address, allocate


def capture_outputs(noise: bytes) -> "list[bytes]":
    """The samples that an I2S, a PDM and an analogue microphone's make of it; and its framing."""
    count = len(noise) // 8
    given, samples, filters = allocate(len(noise)), allocate(2 * count), allocate(PdmFilters.SIZE)
    given[:] = noise
    given_at, samples_at, filters_at = address(given), address(samples), address(filters)
    narrow(given_at, samples_at, count)
    outputs = [bytes(samples)]
    make_weights(filters_at)
    from_bits(filters_at, given_at, samples_at, count)
    outputs.append(bytes(samples))
    from_readings(filters_at, given_at, samples_at, count)
    outputs.append(bytes(samples))
    outputs.append(bytes([is_misframed(samples_at + odd, 2 * count - 2) for odd in (0, 1)]))
    return outputs
