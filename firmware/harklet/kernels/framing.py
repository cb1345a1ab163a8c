"""Where 16-bit samples begin, in a stream of bytes that was joined late or has lost one."""

from ..kernel_language import Array, kernel, u8


@kernel
def is_misframed(block: Array[u8], size: int) -> int:
    """In sound the high bytes change far less than the low, unless the low are all alike."""
    low = high = 0
    for n in range(0, size - 2, 2):
        low += _distance(block[n], block[n + 2])
        high += _distance(block[n + 1], block[n + 3])
    return 1 if low > 0 and 3 * low < high else 0


def _distance(one: int, other: int) -> int:
    return abs((one - other + 128 & 255) - 128)
