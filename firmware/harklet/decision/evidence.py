"""How well a sentence was heard, measured from its records in small integers."""

from ..kernels.records import half
from ..kernels.search import (
    BEGUN,
    DOUBTS,
    FROM_ANYWHERE,
    HASH,
    HISTORY,
    LABEL,
    LED_BY,
    PHONE_BITS,
    PHONE_SUM,
    STEP,
    TALLY,
    VOICED,
    WHEN,
)
from ..portable import const, set_up
from ..search.viterbi import Search

# The measures. A cost is against the best senone of its step. Means are in 1/32 nat.
ONE = const(0)  # always 64, for the bias
STEP_COST = const(1)  # the mean, with pauses and fillers left out
PHONE_COST = const(2)  # the mean over phones, each counting the same however long it was
DOUBT = const(3)  # the scorer's mean, in 1/16 of a doubling: see kernels/beam.py
VOICE = const(4)  # the mean cost of hearing it as silence, in 1/8 nat
FEW_PHONES = const(5)  # up to 6
PHONES = const(6)  # up to 24
FEW_STEPS = const(7)  # up to 14
STEPS = const(8)  # up to 40
WORST_WORD = const(9)  # its mean over steps, as if it took eight more at no cost
WORST_PHONES = const(10)  # its mean over phones, as if it had three more
WORST_GAP = const(11)  # as WORST_WORD, for a pause or a filler: it may hide another word
LEAD = const(12)  # how unlike a pause the sound before it was, in quarter nats, up to 32
TRAIL = const(13)  # and the sound after it
WORST_CHOICE = const(14)  # as WORST_PHONES, of the words that decide the meaning
UNHEARD = const(15)  # how like silence the least heard of those was, or how hurried
COUNT = const(16)

WEIGHT_SHIFT = const(8)
ODDS_UNIT = const(16)  # log odds are in 1/16 nat
WORTH_REPORTING = const(-48)  # below which a rejection is not even told of
NEVER = const(-1024)

_FEWEST_STEPS = const(4)  # of any command
_SLOWEST_PHONE = const(12)  # steps
_MUTE = const(10)  # a VOICE, up to which a sentence was made of silence or noise
_NO_PAUSE = const(32)
_PLAINLY_HEARD = const(50)  # by which a word beats silence, for an UNHEARD of 0
_HURRY_COST = const(24)  # for each step that a word has less than two for a phone
_CLEARLY = const(8)  # louder: 6 dB
_SUDDEN = const(24)  # 18 dB above the room before it
_STEADY = const(12)  # above that room: within 9 dB of the loudest
_HELD_PHONES = const(3)
_FAINT_TRAIL = const(12)
_ECHO_STEPS = const(5)
_MOST_LEAD = const(48)  # above this, a word came just before the sentence


class Evidence:
    """`weigh` leaves a sentence's `measures`, and its BEGUN record in `begun`."""

    @set_up
    def __init__(self, search: Search, hush: int, choices: int) -> None:
        """A scorer that hears soft sounds as a pause wants `hush` quiet steps before a sentence.

        The first `choices` labels are of words that decide the meaning.
        """
        self._search = search
        self._hush = hush
        self._choices = choices
        self.answered = 0  # the step in which the last command ended
        self.measures = [64] * COUNT
        self.energies = bytearray(256)  # of the last steps, in units of 0.75 dB
        self.begun = 0

    def weigh(self, end: int, trail: int, hazards: list[list[int]], now: int) -> int:
        """The log odds that the sentence which record `end` closes was said.

        There are weights for each way in which it could be false, and the likeliest decides.
        """
        search, measures = self._search, self.measures
        drawn_out = self._measure(end)
        if drawn_out or measures[STEPS] < _FEWEST_STEPS or measures[VOICE] <= _MUTE:
            return NEVER
        measures[LEAD] = 0
        measures[TRAIL] = min(trail, _NO_PAUSE)
        odds = log_odds(measures, hazards)
        if odds < WORTH_REPORTING:
            return odds
        begun, energies, hush = self.begun, self.energies, self._hush
        lead = search.work[begun + LED_BY]
        start, until = now - search.steps_since(begun), now - search.steps_since(end)
        # The network soon takes a held vowel for noise, so the word ends while the sound goes on.
        if trail < _FAINT_TRAIL and measures[PHONES] <= _HELD_PHONES:
            room = _loudest(energies, start, until) - _SUDDEN
            if 0 < energies[start - 4 & 255] < room < energies[now & 255] - _STEADY:
                return NEVER
        if not (lead or hush) or _stands_out(energies, start, until):
            return odds
        if hush and not search.follow(begun):
            first = max(start - hush, self.answered + _ECHO_STEPS)
            if _loudest(energies, first, start - 1) + _CLEARLY > _loudest(energies, start, until):
                lead = 255
        measures[LEAD] = min(lead, _NO_PAUSE)
        odds = log_odds(measures, hazards)
        if lead > _MOST_LEAD and not search.get(begun, FROM_ANYWHERE):
            return min(odds, WORTH_REPORTING)
        return odds

    def _measure(self, end: int) -> bool:
        """Returns whether it is slower than anyone speaks.

        This runs in the busiest steps, so its loop calls no method and no builtin.
        """
        search, measures = self._search, self.measures
        at, work = search.at, search.work
        steps = phones = cost = phone_sum = voice = worst_gap = worst_word = worst_phones = 0
        worst_choice = unheard = 0
        record = end
        label = half(at, record, LABEL)
        when = until = half(at, record, WHEN)
        while label != BEGUN:
            before = search.records + (half(at, record, HISTORY) << 4)
            since = half(at, before, WHEN)
            span = (when - since) & 0xFFFF
            tally = half(at, record, TALLY)
            mean = (tally >> PHONE_BITS << 2) // (span + 8)
            if half(at, record, HASH) == half(at, before, HASH):
                if mean > worst_gap:
                    worst_gap = mean
            else:
                count = tally & (1 << PHONE_BITS) - 1
                steps += span
                phones += count
                cost += tally >> PHONE_BITS
                own_sum = work[record + PHONE_SUM]
                own_voice = (half(at, record, VOICED) - half(at, before, VOICED)) & 0xFFFF
                phone_sum += own_sum
                voice += own_voice
                if mean > worst_word:
                    worst_word = mean
                mean = (own_sum << 3) // (count + 3)
                if mean > worst_phones:
                    worst_phones = mean
                if label < self._choices:
                    if mean > worst_choice:
                        worst_choice = mean
                    mean = 3 * own_sum - own_voice + _PLAINLY_HEARD
                    if 2 * count > span:
                        mean += _HURRY_COST * (2 * count - span)
                    if mean > unheard:
                        unheard = mean
            record, when = before, since
            label = half(at, record, LABEL)
        self.begun = record

        span = steps or 1
        measures[STEP_COST] = (cost << 2) // span
        measures[PHONE_COST] = (phone_sum << 3) // (phones or 1)
        measures[VOICE] = min(voice // span, 96)
        measures[FEW_PHONES] = min(phones, 6)
        measures[PHONES] = min(phones, 24)
        measures[FEW_STEPS] = min(steps, 14)
        measures[STEPS] = min(steps, 40)
        measures[WORST_WORD] = worst_word
        measures[WORST_PHONES] = worst_phones
        measures[WORST_GAP] = worst_gap
        measures[WORST_CHOICE] = worst_choice
        measures[UNHEARD] = unheard
        oldest = half(at, 0, 2 * STEP) - 255
        if (when - oldest) & 0x8000:  # its start is forgotten
            when, span = oldest, (until - oldest) & 255 or 1
        doubt = half(at, DOUBTS, until & 255) - half(at, DOUBTS, when & 255)
        measures[DOUBT] = ((doubt & 0xFFFF) << 2) // span
        return steps > _SLOWEST_PHONE * (phones + 1)


def log_odds(measures: list[int], hazards: list[list[int]]) -> int:
    """The least, over rows of weights from the model's calibration."""
    least = 1 << 24
    for weights in hazards:
        total = 0
        for index in range(COUNT):
            total += measures[index] * weights[index]
        if total < least:
            least = total
    return least >> WEIGHT_SHIFT


def _loudest(energies: bytearray, start: int, end: int) -> int:
    loudest = 0
    for step in range(start, end):
        if energies[step & 255] > loudest:
            loudest = energies[step & 255]
    return loudest


def _stands_out(energies: bytearray, start: int, end: int) -> bool:
    """Whether those steps were clearly louder than steady talk before them, such as a radio's."""
    if end - start > 150:
        return False
    earlier = _loudest(energies, start - 49, start - 25)
    later = _loudest(energies, start - 25, start - 1)
    louder = 0
    if later > earlier + 12:  # a word out of the quiet, which may be "don't"
        return False
    talk = max(earlier, later)
    for step in range(start, end):
        louder += energies[step & 255] >= talk + _CLEARLY
    return 4 * louder >= end - start
