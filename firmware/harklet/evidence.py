"""How well a sentence was heard, measured from its records in small integers."""

from .kernels.search import BEGUN, DEFICIT, HISTORY, LABEL, PAUSED, VOICED, WHEN, WORST, half
from .portable import const
from .search import Search

# The measures. Costs are against the best senone of each step, in 1/8 nat unless stated.
ONE = const(0)  # always 64, for the bias
MEAN_COST = const(1)  # of a step, pauses left out
WORST_STRETCH = const(2)  # in quarter nats
WORST_WORD = const(3)  # its mean cost, as if it took a few more steps at none
SHORT_STEPS = const(4)  # up to 14
LONG_STEPS = const(5)  # up to 40
COSTLIEST_WORD = const(6)  # its whole cost, in half nats
VOICE = const(7)  # the mean cost of hearing it as silence
LEAD = const(8)  # how unlike a pause the sound before it was, in quarter nats
TRAIL = const(9)  # and the sound after it
MURK = const(10)  # how far VOICE falls short of 4.5 times MEAN_COST
COUNT = const(11)

WEIGHT_SHIFT = const(8)
ODDS_UNIT = const(16)  # log odds are in 1/16 nat


def measure(search: Search, end: int, trail: int, measures: list[int]) -> int:
    """Fill `measures` for the sentence that record `end` closes. Returns its BEGUN record."""
    at, work = search.at, search.work  # this runs in every step of a pause, so it calls no method
    steps = cost = voice = worst = worst_word = costliest = 0
    record = end
    label = half(at, record, LABEL)
    while label != BEGUN:
        before = search.records + (half(at, record, HISTORY) << 4)
        if work[record + WORST] > worst:
            worst = work[record + WORST]
        if label != PAUSED:
            span = (half(at, record, WHEN) - half(at, before, WHEN)) & 0xFFFF
            deficit = half(at, record, DEFICIT)
            steps += span
            cost += deficit
            voice += (half(at, record, VOICED) - half(at, before, VOICED)) & 0xFFFF
            if deficit // (span + 3) > worst_word:
                worst_word = deficit // (span + 3)
            if deficit > costliest:
                costliest = deficit
        record = before
        label = half(at, record, LABEL)
    measures[ONE] = 64
    measures[MEAN_COST] = cost // (steps or 1)
    measures[WORST_STRETCH] = worst
    measures[WORST_WORD] = worst_word
    measures[SHORT_STEPS] = steps if steps < 14 else 14
    measures[LONG_STEPS] = steps if steps < 40 else 40
    measures[COSTLIEST_WORD] = costliest >> 2
    voice //= steps or 1
    measures[VOICE] = voice if voice < 96 else 96
    measures[LEAD] = work[record + WORST]
    measures[TRAIL] = trail
    murk = (9 * measures[MEAN_COST] >> 1) - voice
    measures[MURK] = murk if murk > 0 else 0
    return record


def log_odds(measures: list[int], weights: list[int]) -> int:
    """That the sentence was said. The weights come from the model's calibration."""
    total = 0
    for index in range(COUNT):
        total += measures[index] * weights[index]
    return total >> WEIGHT_SHIFT


def stands_out(energies: bytearray, start: int, end: int) -> bool:
    """Whether those steps were clearly louder than steady talk before them, such as a radio's.

    `energies` holds the last 256 steps', in units of 0.75 dB.
    """
    if end - start > 150:
        return False
    earlier = later = louder = 0
    for step in range(start - 25, start - 1):
        if energies[step - 24 & 255] > earlier:
            earlier = energies[step - 24 & 255]
        if energies[step & 255] > later:
            later = energies[step & 255]
    if later > earlier + 12:  # a word out of the quiet, which may be "don't"
        return False
    talk = earlier if earlier > later else later
    for step in range(start, end):
        louder += energies[step & 255] >= talk + 8
    return 4 * louder >= end - start
