"""From a 24-bit microphone's words to 16-bit samples."""

from ..kernel_language import Array, clamp, i16, i32, kernel


@kernel
def narrow(words: Array[i32], samples: Array[i16], count: int) -> int:
    """Take each 32-bit word's top 19 bits, saturated to 16: a gain of 18 dB.

    An INMP441's own noise then spans about 8 steps, and it clips at 102 dB SPL.
    """
    for n in range(count):
        samples[n] = clamp(words[n] >> 13, -32768, 32767)
    return count
