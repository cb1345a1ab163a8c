"""Measures how well a sentence was heard, from its records and from the levels around it."""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i16, i32, kernel, u8, walk
from .search import BEGUN, PHONE_BITS, Record, SearchState, records_of

# The measures. A cost is against the best senone of its step. Means are in 1/32 nat.
ONE = 0  # always 64, for the bias
STEP_COST = 1  # the mean, with pauses and fillers left out
PHONE_COST = 2  # the mean over phones, each counting the same however long it was
ENTROPY = 3  # the scorer's mean, in 1/16 of a doubling: see `beam.note_entropy`
VOICE = 4  # the mean cost of hearing it as silence, in 1/8 nat
FEW_PHONES = 5  # up to 6
PHONES = 6  # up to 24
FEW_STEPS = 7  # up to 14
STEPS = 8  # up to 40
WORST_WORD = 9  # its mean over steps, as if it took eight more at no cost
WORST_PHONES = 10  # its mean over phones, as if it had three more
WORST_GAP = 11  # as WORST_WORD, for a pause or a filler: it may hide another word
LEAD = 12  # how unlike a pause the sound before it was, in quarter nats, up to NO_PAUSE
TRAIL = 13  # and the sound after it
WORST_CHOICE = 14  # as WORST_PHONES, of the words that decide the meaning
UNHEARD = 15  # how like silence the least heard of those was, or how hurried
TALK_BEFORE = 16  # its `talk`, but less for a long sentence
LOUD_AFTER = (
    17  # how near to its level the sound just after it came, from 0 at 12 dB under; likewise
)
PASSED_OVER = 18  # WORST_GAP less VOICE: faint words, with plainer speech between them
COUNT = 19

NO_PAUSE = 32
WEIGHT_SHIFT = 8

# Levels are in units of 0.75 dB: see `samples.voice_level`.
SPEECH = 128  # set in the level of a step in which the scorer heard speech
_KEPT_STEPS = 244  # of the 256 levels, since the newest run ahead of the search
_TALK_STEPS = 160
_TALK_SPAN = 14  # under a sentence's peak, from where other speech counts
_LEAD_STEPS = 14  # before a sentence, in which a word such as "don't" would lie
_WORD_BEFORE_STEPS = 11
_AS_LOUD = 10  # under its peak
_STANDING_STEPS = 8  # of speech before those, which show that someone else is talking
_ECHO_STEPS = 4
_TALK_SWELL = 3  # above the loudest that it has been
_UNDER_SPEAKER = 9
_SPEAKER_AGAIN = 4  # above the level that the talk stays under
_MUTING_COST = 16  # 1/8 nat

_SLOWEST_PHONE = 12  # steps
_PLAINLY_HEARD = 50  # by which a word beats silence, for an UNHEARD of 0
_HURRY_COST = 24  # for each step that a word has less than two for a phone


class Evidence(Struct):
    """Times are counts of searched steps."""

    choices: i32  # the labels below this are of words that decide the meaning
    # What `measure` finds:
    begun: i32  # the offset of the sentence's BEGUN record
    peak: i32  # its level
    talk: i32  # how much speech of the 5 s before it was about as loud, up to 32
    loud_lead: i32  # steps of speech as loud as itself, in the 0.3 s before it
    talk_level: i32  # that someone else stays under, if it rose clearly above their talk; else 0
    measures: Annotated[Array[i32], COUNT]
    levels: Annotated[Array[u8], 256]  # of the last steps


# Offsets in bytes.
MEASURES = int(Evidence.measures)
LEVELS = int(Evidence.levels)


@kernel
def measure(evidence: Evidence, state: SearchState, end: int, now: int) -> int:
    """Of the sentence that the record at offset `end` closes. Returns 1 if nobody is so slow."""
    measures, record = evidence.measures, Record(state, end)
    for n in range(COUNT):
        measures[n] = 0
    until = first = record.when
    steps = phones = cost = phone_sum = voice = gap = 0
    while record.label != BEGUN:
        before = records_of(state)[record.history]
        span = record.when - before.when & 0xFFFF
        mean = quotient(measures, record.tally >> PHONE_BITS << 2, span + 8)
        if record.hash == before.hash:
            gap = max(gap, mean)
        else:
            count = record.tally & (1 << PHONE_BITS) - 1
            own_voice = record.voiced - before.voiced & 0xFFFF
            steps += span
            phones += count
            cost += record.tally >> PHONE_BITS
            phone_sum += record.phone_sum
            voice += own_voice
            first = before.when
            _raise(measures, WORST_GAP, gap)
            _raise(measures, WORST_WORD, mean)
            mean = quotient(measures, record.phone_sum << 3, count + 3)
            _raise(measures, WORST_PHONES, mean)
            if record.label < evidence.choices:
                _raise(measures, WORST_CHOICE, mean)
                hurry = _HURRY_COST * max(2 * count - span, 0)
                _raise(measures, UNHEARD, 3 * record.phone_sum - own_voice + _PLAINLY_HEARD + hurry)
        record = before
    evidence.begun = int(record) - int(state)

    span = max(steps, 1)
    measures[ONE] = 64
    measures[STEP_COST] = quotient(measures, cost << 2, span)
    measures[PHONE_COST] = quotient(measures, phone_sum << 3, max(phones, 1))
    measures[VOICE] = min(quotient(measures, voice, span), 96)
    measures[FEW_PHONES], measures[PHONES] = min(phones, 6), min(phones, 24)
    measures[FEW_STEPS], measures[STEPS] = min(steps, 14), min(steps, 40)
    began, ended = state.step - first & 0xFFFF, state.step - until & 0xFFFF  # steps ago
    if began > _KEPT_STEPS:
        began, span = _KEPT_STEPS, max(_KEPT_STEPS - ended, 1)
    entropy = 0
    for step in range(state.step - began, state.step - ended):
        entropy += state.entropies[step & 255]
    measures[ENTROPY] = quotient(measures, entropy << 2, span)
    compare_levels(evidence, now - began, now - ended, now)
    begin = now - (state.step - record.when & 0xFFFF)
    evidence.loud_lead = 0
    for step in range(max(begin - _WORD_BEFORE_STEPS, now - _KEPT_STEPS), begin - 1):
        evidence.loud_lead += int(evidence.levels[step & 255] >= SPEECH + evidence.peak - _AS_LOUD)
    while record.history:  # the sentences that it follows at once are no one else's talk
        record = records_of(state)[record.history]
        first = record.when
    count_talk(evidence, now - (state.step - first & 0xFFFF), now)
    if not evidence.talk_level:  # or a filler before its first word was made of the other's talk
        _raise(measures, WORST_GAP, gap)
    measures[PASSED_OVER] = max(measures[WORST_GAP] - measures[VOICE], 0)
    return int(steps > _SLOWEST_PHONE * (phones + 1))


def _raise(measures: Array[i32], which: int, value: int) -> None:
    measures[which] = max(measures[which], value)


@kernel
def quotient(unused: Array[i32], dividend: int, divisor: int) -> int:
    """Of a dividend under 2**24, as a Cortex-M0+ cannot divide."""
    found, bit = 0, 1
    while divisor < dividend:
        divisor, bit = divisor << 1, bit << 1
    while bit:
        if dividend >= divisor:
            dividend -= divisor
            found |= bit
        divisor, bit = divisor >> 1, bit >> 1
    return found


def compare_levels(evidence: Evidence, start: int, end: int, now: int) -> None:
    """The sentence's own, with those before and after it."""
    evidence.peak = peak = loudest(evidence, start, end)
    oldest = max(start - _TALK_STEPS // 2, now - _KEPT_STEPS)
    standing = 0
    for step in range(oldest, start - _LEAD_STEPS):
        standing += int(evidence.levels[step & 255] >= SPEECH)
    after = loudest(evidence, end + _ECHO_STEPS, now + _ECHO_STEPS)
    evidence.measures[LOUD_AFTER] = clamp(after - peak + 16, 0, 20)

    # A fifth of its steps must be louder than all of that talk, and the lead no louder.
    other = loudest(evidence, oldest, start - _LEAD_STEPS)
    lead = loudest(evidence, start - _LEAD_STEPS, start - 1)
    louder = 0
    for step in range(start, end):
        louder += int(evidence.levels[step & 255] & SPEECH - 1 >= max(other, lead) + 3)
    evidence.talk_level = 0
    if standing >= _STANDING_STEPS and lead <= other + 6 and 5 * louder >= end - start:
        evidence.talk_level = max(min(other + _TALK_SWELL, peak - _UNDER_SPEAKER), 1)


def count_talk(evidence: Evidence, start: int, now: int) -> None:
    talk, least = 0, SPEECH + max(evidence.peak - _TALK_SPAN, 0)
    for step in range(max(start - _TALK_STEPS, now - _KEPT_STEPS), start - 1):
        talk += clamp(evidence.levels[step & 255] - least, 0, _TALK_SPAN)
    evidence.talk = min(talk >> 4, 32)
    # Talk seldom passes for a long sentence, whose speaker may well be in noise or in company.
    most = max(38 - 2 * evidence.measures[PHONES], 0)
    evidence.measures[TALK_BEFORE] = min(evidence.talk, most)
    evidence.measures[LOUD_AFTER] = min(evidence.measures[LOUD_AFTER], most >> 1)


@kernel
def loudest(evidence: Evidence, start: int, end: int) -> int:
    found = 0
    for step in range(start, end):
        found = max(found, evidence.levels[step & 255] & SPEECH - 1)
    return found


@kernel
def mute_talk(evidence: Evidence, state: SearchState, level: int, now: int) -> int:
    """Make this step a pause, if no step near it passes that level. Returns 0 if one far does."""
    near = loudest(evidence, now - 1, now + _ECHO_STEPS)
    if near > level:
        return int(near <= level + _SPEAKER_AGAIN)
    for cost in walk(state.senones, state.costs):
        cost[0] = min(cost[0] + _MUTING_COST, 255)
    state.costs[0] = 0
    return 1


@kernel
def forget_speech(evidence: Evidence, start: int, end: int) -> None:
    """Those steps were a command or a try at one, and so no one else's talk."""
    for step in range(max(start, end - _KEPT_STEPS), end):
        evidence.levels[step & 255] &= SPEECH - 1


@kernel
def log_odds(evidence: Evidence, weights: Array[i16], rows: int) -> int:
    """The least of the rows' weighted sums of the measures, in 1/16 nat."""
    least = 1 << 24
    for row in range(rows):
        total = 0
        for n in range(COUNT):
            total += evidence.measures[n] * weights[row * COUNT + n]
        least = min(least, total)
    return least >> WEIGHT_SHIFT
