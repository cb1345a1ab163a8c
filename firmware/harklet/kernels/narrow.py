"""From a 24-bit microphone's words to 16-bit samples."""

from ..portable import micropython, ptr16


@micropython.viper
def narrow(words: ptr16, samples: ptr16, count: int) -> int:
    """Take each 32-bit word's top 19 bits, saturated to 16: a gain of 18 dB.

    An INMP441's own noise then spans about 8 steps, and it clips at 102 dB SPL.
    """
    for i in range(count):
        top = (words[2 * i + 1] ^ 0x8000) - 0x8000
        sample = (top << 3) | (words[2 * i] >> 13)
        if sample > 32767:
            sample = 32767
        elif sample < -32768:
            sample = -32768
        samples[i] = sample
    return count
