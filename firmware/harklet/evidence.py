"""How well a sentence was heard, measured from its records in small integers."""

from .kernels.search import BEGUN, DEFICIT, ENDED, LABEL, PAUSED, VOICED, WHEN, WORST
from .portable import const
from .search import Search

# The measures. Costs are against the best senone of each step, in 1/8 nat unless stated.
ONE = const(0)  # always 64, for the bias
MEAN_COST = const(1)  # of a step, pauses left out
WORST_STRETCH = const(2)  # in quarter nats
WORST_WORD = const(3)  # its mean cost, as if it took a few more steps at none
SHORT_STEPS = const(4)  # up to 14
LONG_STEPS = const(5)  # up to 40
WORDS = const(6)  # up to 5
VOICE = const(7)  # the mean cost of hearing it as silence
LEAD = const(8)  # how unlike a pause the sound before it was, in quarter nats
TRAIL = const(9)  # and the sound after it
COUNT = const(10)

WEIGHT_SHIFT = const(8)
ODDS_UNIT = const(16)  # log odds are in 1/16 nat


def measure(search: Search, end: int, trail: int, measures: list[int]) -> int:
    """Fill `measures` for the sentence that record `end` closes. Returns its BEGUN record."""
    get, work = Search.get, search.work
    steps = cost = voice = worst = worst_word = words = 0
    record = end
    label = get(search, record, LABEL)
    while label != BEGUN:
        before = search.follow(record)
        worst = max(worst, work[record + WORST])
        if label != PAUSED:
            span = (get(search, record, WHEN) - get(search, before, WHEN)) & 0xFFFF
            deficit = get(search, record, DEFICIT)
            steps += span
            cost += deficit
            voice += (get(search, record, VOICED) - get(search, before, VOICED)) & 0xFFFF
            worst_word = max(worst_word, deficit // (span + 3))
            words += label < ENDED
        record = before
        label = get(search, record, LABEL)
    measures[ONE] = 64
    measures[MEAN_COST] = cost // (steps or 1)
    measures[WORST_STRETCH] = worst
    measures[WORST_WORD] = worst_word
    measures[SHORT_STEPS] = min(steps, 14)
    measures[LONG_STEPS] = min(steps, 40)
    measures[WORDS] = min(words, 5)
    measures[VOICE] = min(voice // (steps or 1), 96)
    measures[LEAD] = work[record + WORST]
    measures[TRAIL] = trail
    return record


def log_odds(measures: list[int], weights: list[int]) -> int:
    """That the sentence was said. The weights come from the model's calibration."""
    total = 0
    for index in range(COUNT):
        total += measures[index] * weights[index]
    return total >> WEIGHT_SHIFT
