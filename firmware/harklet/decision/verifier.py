"""Whether a sentence was really said: utterance verification, by weights fitted to the model."""

from struct import pack_into

from ..kernels.evidence import (
    COUNT,
    LEAD,
    MEASURES,
    NO_PAUSE,
    PHONES,
    STEPS,
    TALK_BEFORE,
    TRAIL,
    VOICE,
    Evidence,
    log_odds,
    loudest,
    measure,
)
from ..kernels.records import half
from ..kernels.search import FROM_ANYWHERE, LED_BY
from ..portable import address, allocate, const, set_up
from ..search.viterbi import Search
from ..table import Table

ODDS_UNIT = const(16)  # log odds are in 1/16 nat
WORTH_REPORTING = const(-48)  # below which a rejection is not even told of
NEVER = const(-1024)
SOME_TALK = const(3)  # of `Evidence.talk`

# Kinds of sentence. Each has rows of weights, one for each way in which it could be false.
COMMAND = const(0)
KEYWORD = const(1)
WAKE_PHRASE = const(2)
FOLLOWED = const(3)  # a command that another follows at once, which is no stray talk
WORD_ERROR_ROWS = const(3)  # a command's first rows are for one wrong word, and the rest for talk

_FEWEST_STEPS = const(4)  # of any command
_MUTE = const(10)  # a VOICE, up to which a sentence was made of silence or noise
_MOST_LEAD = const(48)  # above this, a word came just before the sentence
_WORD_STEPS = const(3)  # of loud speech, which show the same
_HELD_PHONES = const(3)
_FAINT_TRAIL = const(12)
_ECHO_STEPS = const(5)
# In units of 0.75 dB:
_CLEARLY = const(8)
_SUDDEN = const(24)  # above the room before it
_STEADY = const(12)  # above that room: within 9 dB of the loudest


class Verifier:
    """`weigh` leaves what it found in `evidence`, which is an `Evidence` at the address `at`."""

    @set_up
    def __init__(self, table: Table, search: Search) -> None:
        calibration = table.model["calibration"]
        self._search = search
        # A scorer that hears soft sounds as a pause wants this many quiet steps before a sentence.
        self._hush: int = calibration.get("hush", 0)
        self.answered = 0  # the step in which the last command ended
        self.speaker = 0  # the level of the wake phrase, while its window is open
        self.talk_level = 0  # of someone else, who is muted while a sentence waits to go on
        kinds = calibration.pop("weights")  # as lists they would keep 1 KB of the heap
        self.evidence = allocate(Evidence.SIZE + 2 * COUNT * sum(map(len, kinds)))
        self.at = address(self.evidence)
        pack_into("<I", self.evidence, Evidence.choices, table.grammar["choices"])
        self._weights: list[tuple[int, int]] = []
        offset = Evidence.SIZE
        for rows in kinds:
            self._weights.append((self.at + offset, len(rows)))
            for row in rows:  # a short one gives the last measures no weight
                pack_into("<" + "h" * len(row), self.evidence, offset, *row)
                offset += 2 * COUNT
        self._weights.append((self.at + Evidence.SIZE, min(len(kinds[COMMAND]), WORD_ERROR_ROWS)))

    def get(self, field: int) -> int:
        return half(self.at, field, 0)

    def weigh(self, end: int, trail: int, kind: int, now: int) -> int:
        """The log odds that the sentence which record `end` closes was said."""
        search, evidence, at = self._search, self.evidence, self.at
        if (
            measure(at, search.at, end, now)
            or evidence[MEASURES + 4 * STEPS] < _FEWEST_STEPS
            or evidence[MEASURES + 4 * VOICE] <= _MUTE
        ):
            return NEVER
        evidence[MEASURES + 4 * TRAIL] = trail if trail < NO_PAUSE else NO_PAUSE
        peak = evidence[Evidence.peak]
        if self.speaker and kind != WAKE_PHRASE:
            if peak + _CLEARLY > self.speaker:  # the wake phrase vouches for it, whoever else talks
                evidence[MEASURES + 4 * TALK_BEFORE] = 0
            elif evidence[Evidence.talk] >= SOME_TALK:
                return NEVER  # it has the level of the talk, and not the speaker's
        weights, rows = self._weights[kind]
        odds = log_odds(at, weights, rows)
        if odds < WORTH_REPORTING:
            return odds
        begun = half(at, Evidence.begun, 0)
        start, lead = now - search.steps_since(begun), search.work[begun + LED_BY]
        # The network soon takes a held vowel for noise, so the word ends while the sound goes on.
        if trail < _FAINT_TRAIL and evidence[MEASURES + 4 * PHONES] <= _HELD_PHONES:
            room = peak - _SUDDEN
            if 0 < loudest(at, start - 4, start - 3) < room < loudest(at, now, now + 1) - _STEADY:
                return NEVER
        if evidence[Evidence.talk_level]:
            if odds >= 0:
                self.talk_level = evidence[Evidence.talk_level]
            return odds
        if kind != KEYWORD and kind != WAKE_PHRASE and not search.follow(begun):
            first = max(start - self._hush, self.answered + _ECHO_STEPS)
            hushed = not self._hush or loudest(at, first, start - 1) + _CLEARLY <= peak
            if evidence[Evidence.loud_lead] >= _WORD_STEPS or not hushed:
                lead = 255
        evidence[MEASURES + 4 * LEAD] = lead if lead < NO_PAUSE else NO_PAUSE
        odds = log_odds(at, weights, rows)
        if lead > _MOST_LEAD and not search.get(begun, FROM_ANYWHERE):
            return min(odds, WORTH_REPORTING)
        return odds
