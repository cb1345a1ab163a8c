"""Whether a model's sections have the shapes that their kernels take for granted."""

from struct import unpack_from

from ..portable import const
from .table_format import CEPSTRA, CODEBOOK_ENTRIES, FEATURES, GROUP_ROWS, MAX_DELAY, MAX_INPUTS

_MAX_STREAMS = const(16)
_SIZES = const((800, 768, 256, 258, 266, 288))  # window, twiddles, order, cosines, slopes, scales


def is_front_end(sections: list[bytearray], senones: int) -> bool:
    if tuple(len(section) for section in sections) != _SIZES:
        return False
    slopes = sections[4]
    at = runs = 0
    while at < len(slopes) and slopes[at]:
        at += slopes[at] + 1
        runs += 1
    return at == len(slopes) and runs == 33


def is_network(sections: list[bytearray], senones: int) -> bool:
    if len(sections) < 5 or not len(sections) & 1 or len(sections[0]) != 16:
        return False
    channels = rows = _rows(sections[1], FEATURES)
    for n in range(2, len(sections) - 1, 2):
        if not 0 < rows == channels or len(sections[n]) != 4 + 8 * channels:
            return False
        count, delay = unpack_from("<HH", sections[n])
        if count != channels or delay > MAX_DELAY:
            return False
        rows = _rows(sections[n + 1], channels)
    largest_code: int = max(map(abs, unpack_from("16b", sections[0])))
    return senones <= _rows(sections[-1], rows) and largest_code <= 31


def _rows(weights: bytearray, inputs: int) -> int:
    """Of a dense layer, or 0 if it is none."""
    is_whole = len(weights) == 4 + weights[0] * (8 * inputs + 48) and weights[1] < 32
    return GROUP_ROWS * weights[0] if is_whole and 0 < inputs <= MAX_INPUTS else 0


def is_classic(sections: list[bytearray], senones: int) -> bool:
    sizes = [len(section) for section in sections]
    streams = len(sizes) - 2
    expected = [2 * 33 * CEPSTRA, 1 + 2 * senones] + [
        CODEBOOK_ENTRIES * (2 + senones // 2)
    ] * streams
    fits = 0 < streams <= _MAX_STREAMS and sizes == expected
    return fits and not senones & 1 and sections[1][0] <= senones
