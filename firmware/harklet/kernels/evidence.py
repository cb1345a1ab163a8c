"""Measures how well a sentence was heard, from its records and from the levels around it."""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i16, i32, kernel, u8, u16, walk
from .records import shorter_lead, since_first
from .search import BEGUN, ENDED, PHONE_BITS, Record, SearchState, records_of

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
LEAD = 12  # how unlike a pause the sound before it was, in quarter nats, up to 32
TRAIL = 13  # and the sound after it
WORST_CHOICE = 14  # as WORST_PHONES, of the words that decide the meaning
UNHEARD = 15  # how like silence the least heard of those was, or how hurried
TALK_BEFORE = 16  # speech as loud as itself in the 5 s before it; less for a long sentence
LOUD_AFTER = 17  # how near to its level the next sound came, from 0 at 12 dB under; likewise
PASSED_OVER = 18  # WORST_GAP less VOICE: faint words, with plainer speech between them
WORD_BEFORE = 19  # how plainly a word ran into it, up to 32
NO_SPEECH = 20  # how like a click, a held tone or silence it was, up to 32
UNDER_SPEAKER = 21  # such talk, up to 4, if it is softer than the wake phrase was
AHEAD = 22  # by how much an unfinished sentence fits better, in 1/8 nat
CLOSENESS = 23  # how near the other readings came, in quarter nats, from 0 at 20 nats
CHATTER = 24  # as TALK_BEFORE, for the minutes before that
SHORTER = 25  # as AHEAD, for one that paused before a last choice; from 0 at 4 nats better
FAINT = 26  # how far VOICE is under that of plain speech: a bark, or talk through a wall
COUNT = 27

WEIGHT_SHIFT = 8

# Levels are in units of 0.75 dB: see `samples.voice_level`.
_SPEECH = 128  # set in the level of a step in which the scorer heard speech
_SPEECH_COST = 16  # 1/8 nat: a step is speech if the silence senone costs more
_KEPT_STEPS = 238  # of the 256 levels, since the newest run ahead of the search
_TALK_STEPS, _LEAST_TALK = 160, 8
_TALK_SPAN = 14  # under a sentence's peak, from where other speech counts
_LEAD_STEPS = 14  # before a sentence, in which a word such as "don't" would lie
_ECHO_STEPS = 4
_PLAIN_SPAN = 20  # by which a speaker's own first or last word may be under it
CLEARLY = 8  # softer
_MUTING_COST = 16  # 1/8 nat
_SLOWEST_PHONE = 12  # steps
_PLAINLY_HEARD = 50  # by which a word beats silence, for an UNHEARD of 0
_SHORTER_MARGIN = -32  # 1/8 nat: a soft last word that was said may lose by so much
_PLAIN_VOICE = 26
_HURRY_COST = 24  # for each step that a word has less than two for a phone


class Evidence(Struct):
    """Times are counts of searched steps."""

    choices: i32  # the labels below this are of words that decide the meaning
    hush: i32  # steps of quiet before a sentence, for a scorer that hears soft sounds as a pause
    speaker: i32  # the level of the wake phrase while its window is open, or 0
    muted: i32  # the level of someone else's talk, while a sentence waits to go on, or 0
    # What `measure` finds:
    begun: i32  # the offset of the sentence's BEGUN record
    peak: i32  # its level
    talk_level: i32  # that someone else stays under, if it rose clearly above their talk; else 0
    own_span: i32  # by which a word beside it must be softer to be someone else's
    plain_span: i32  # the same, for a word that was plainly heard
    measures: Annotated[Array[i32], COUNT]
    levels: Annotated[Array[u8], 256]  # of the last steps
    chatter: Annotated[Array[u16], 32]  # 16 for each earlier step of speech, by 3 dB; it decays


# Offsets in bytes.
MEASURES = int(Evidence.measures)
LEVELS = int(Evidence.levels)


@kernel
def note_level(evidence: Evidence, level: int, step: int) -> None:
    """Of the newest step. The oldest becomes chatter, which falls to a third in a minute."""
    evidence.levels[step & 255] = level
    oldest = evidence.levels[step + 8 & 255]
    evidence.levels[step + 8 & 255] = 0
    if oldest >= _SPEECH:
        evidence.chatter[oldest - _SPEECH >> 2] += 16
    evidence.chatter[step & 31] -= evidence.chatter[step & 31] + 63 >> 6


@kernel
def note_speech(evidence: Evidence, state: SearchState, now: int) -> int:
    """Whether the step to be searched is speech. If it is `muted` talk, it is made a pause."""
    speaking = int(state.costs[0] > _SPEECH_COST)
    evidence.levels[now - 1 & 255] |= _SPEECH * speaking
    if evidence.muted:
        near = loudest(evidence, now - 1, now + _ECHO_STEPS)
        if near > evidence.muted + 4:  # the speaker goes on, and may now trail off
            evidence.muted = 0
        elif near <= evidence.muted:
            for cost in walk(state.senones, state.costs):
                cost[0] = min(cost[0] + _MUTING_COST, 255)
            state.costs[0] = 0
    return speaking


@kernel
def measure(
    evidence: Evidence, state: SearchState, end: int, tail: int, trail: int, now: int
) -> None:
    """Of the sentence that the record at offset `end` closes. `tail` is its token's, or 0."""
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
                if tail:
                    measures[SHORTER] = 3 * shorter_lead(state, tail, _SHORTER_MARGIN)
                hurry = _HURRY_COST * max(2 * count - span, 0)
                _raise(measures, UNHEARD, 3 * record.phone_sum - own_voice + _PLAINLY_HEARD + hurry)
            if record.label < ENDED:  # the others are not the last word
                tail = 0
        record = before
    evidence.begun = int(record) - int(state)

    span = max(steps, 1)
    measures[ONE], measures[TRAIL] = 64, min(trail, 32)
    measures[STEP_COST] = quotient(measures, cost << 2, span)
    measures[PHONE_COST] = quotient(measures, phone_sum << 3, max(phones, 1))
    measures[VOICE] = min(quotient(measures, voice, span), 96)
    measures[FAINT] = max(_PLAIN_VOICE - measures[VOICE], 0)
    measures[FEW_PHONES], measures[PHONES] = min(phones, 6), min(phones, 24)
    measures[FEW_STEPS], measures[STEPS] = min(steps, 14), min(steps, 40)
    measures[NO_SPEECH] = 8 * clamp(max(12 - measures[VOICE], 4 - steps), 0, 4)
    if steps > _SLOWEST_PHONE * (phones + 1):
        measures[NO_SPEECH] = 32
    began, ended = state.step - first & 0xFFFF, state.step - until & 0xFFFF  # steps ago
    if began > _KEPT_STEPS:
        began, span = _KEPT_STEPS, max(_KEPT_STEPS - ended, 1)
    entropy = 0
    for step in range(state.step - began, state.step - ended):
        entropy += state.entropies[step & 255]
    measures[ENTROPY] = quotient(measures, entropy << 2, span)

    _compare_levels(evidence, now - began, now - ended, now)
    if not evidence.talk_level:  # or its lead, and a filler there, were made of the other's talk
        _raise(measures, WORST_GAP, gap)
        _judge_lead(evidence, record, now - (state.step - record.when & 0xFFFF), now)
    measures[PASSED_OVER] = max(measures[WORST_GAP] - measures[VOICE], 0)
    _count_talk(evidence, now - since_first(state, Record(state, end).history), now)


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


def _compare_levels(evidence: Evidence, start: int, end: int, now: int) -> None:
    """The sentence's own, with those before and after it."""
    measures = evidence.measures
    evidence.peak = peak = loudest(evidence, start, end)
    after = loudest(evidence, end + _ECHO_STEPS, now + _ECHO_STEPS)
    measures[LOUD_AFTER] = max(after - peak + 16, 0)
    # The network soon takes a held vowel for noise, so the word ends while the sound goes on.
    if measures[TRAIL] < 12 and measures[PHONES] <= 3:
        room = loudest(evidence, start - 4, start - 3)
        if room and room < peak - 24 and loudest(evidence, now, now + 1) > peak - 12:
            measures[NO_SPEECH] = 32

    # Someone else was talking, a fifth of its steps are louder, and its lead is no louder.
    oldest, led = max(start - _TALK_STEPS // 2, now - _KEPT_STEPS), start - _LEAD_STEPS
    other, lead = loudest(evidence, oldest, led), loudest(evidence, led, start - 1)
    louder = count_over(evidence, start, end, max(other, lead) + 3)
    evidence.talk_level, evidence.own_span = 0, _TALK_SPAN
    is_talking = count_over(evidence, oldest, led, 0) >= _LEAST_TALK
    if is_talking and lead <= other + 6 and 5 * louder >= end - start:
        evidence.talk_level = max(min(other + 3, peak - CLEARLY - 1), 1)
        evidence.own_span = CLEARLY
        measures[TRAIL] >>= 2 * int(after <= evidence.talk_level)  # the other goes on


def _judge_lead(evidence: Evidence, begun: Record, start: int, now: int) -> None:
    measures = evidence.measures
    measures[LEAD] = min(begun.phone_sum, 32)
    if not begun.tally:  # it is one that must follow a pause, or another sentence
        first = max(start - 11, now - _KEPT_STEPS)
        loud = count_over(evidence, first, start - 1, evidence.peak - 10)
        if loudest(evidence, start - evidence.hush, start - 1) > max(evidence.peak - CLEARLY, 0):
            loud = 6
        loud = 0 if begun.history else 8 * (loud - 2)
        measures[WORD_BEFORE] = clamp(max(loud, 2 * (begun.phone_sum - 44)), 0, 32)


def _count_talk(evidence: Evidence, start: int, now: int) -> None:
    measures, least = evidence.measures, max(evidence.peak - _TALK_SPAN, 0)
    talk = chatter = spoken = 0
    for step in range(max(start - _TALK_STEPS, now - _KEPT_STEPS), start - 1):
        level = evidence.levels[step & 255]
        talk += clamp(level - _SPEECH - least, 0, _TALK_SPAN)
        spoken += level >> 7
    # A soft "don't" is no sign of someone else. Talk before that is.
    evidence.plain_span = evidence.own_span if spoken >= _LEAST_TALK else _PLAIN_SPAN
    for band in range(least >> 2, 32):
        chatter += evidence.chatter[band]
    talk >>= 4
    if evidence.speaker:
        if evidence.peak + CLEARLY > evidence.speaker:  # who was asked to speak
            talk = chatter = 0
        measures[UNDER_SPEAKER] = min(talk, 4)
    # Talk seldom passes for a long sentence, whose speaker may well be in noise or in company.
    most = clamp(38 - 2 * measures[PHONES], 0, 32)
    measures[TALK_BEFORE] = min(talk, most)
    measures[LOUD_AFTER] = min(measures[LOUD_AFTER], most >> 1)
    measures[CHATTER] = min(chatter >> 7, 32) * max(most, 14) >> 5


@kernel
def loudest(evidence: Evidence, start: int, end: int) -> int:
    found = 0
    for step in range(start, end):
        found = max(found, evidence.levels[step & 255] & _SPEECH - 1)
    return found


@kernel
def count_over(evidence: Evidence, start: int, end: int, level: int) -> int:
    """The steps of speech that reach that level."""
    count = 0
    for step in range(start, end):
        count += int(evidence.levels[step & 255] >= _SPEECH + level)
    return count


@kernel
def forget_speech(evidence: Evidence, start: int, end: int) -> None:
    """Those steps were a command or a try at one, and so no one else's talk."""
    for step in range(max(start, end - _KEPT_STEPS), end):
        evidence.levels[step & 255] = 0


@kernel
def log_odds(evidence: Evidence, weights: Array[i16], rows: int) -> int:
    """In 1/16 nat. Each row's weighted sum is the log odds against one way of being false."""
    odds = 1 << 16
    for row in range(rows):
        total = 0
        for n in range(COUNT):
            total += evidence.measures[n] * weights[row * COUNT + n]
        total >>= WEIGHT_SHIFT
        near = max(54 - abs(total - odds), 0)
        odds = min(odds, total) - (near * near >> 8)  # -log(exp(-a) + exp(-b)), within 0.1 nat
    return odds
