"""Puts each finished sentence to the endpointer, the verifier and the policy, in turn."""

from struct import pack_into, unpack_from

from ..command import Command
from ..kernels.evidence import COUNT, LEVELS, MEASURES, SPEECH, Evidence, forget_speech
from ..kernels.search import (
    AGE,
    BEGUN,
    COST,
    DROPPED,
    ENDED,
    HISTORY,
    LABEL,
    LEAD,
    LED_BY,
    PAUSE_STEPS,
    TALLY,
    TRAIL_SHIFT,
)
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table import Table
from ..table.table_format import ALWAYS, CAN_GO_ON, OPEN_ENDED, WAKE
from .endpointer import OVER, URGENT_STEPS, WAIT, Endpointer
from .policy import Policy
from .result import Reader, chance
from .verifier import (
    COMMAND,
    FOLLOWED,
    KEYWORD,
    NEVER,
    SOME_TALK,
    WAKE_PHRASE,
    WORTH_REPORTING,
    Verifier,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    OnEvent = Callable[[str, object], object]

_TURN_STEPS = const(50)  # of silence, after which a keyword is another turn's
_STALE_STEPS = const(37)  # a sentence that began so long before the longest pause ends is dropped


class Decider:
    """`step` adds to `commands`. Times are counts of searched steps."""

    @set_up
    def __init__(
        self,
        table: Table,
        search: Search,
        window_steps: int,
        pause_steps: int,
        sensitivity: float,
        on_event: "OnEvent | None",
    ) -> None:
        self._table = table
        self._search = search
        self._on_event = on_event
        self._dictation = table.grammar.get("dictation", False)
        self._reader = Reader(table, search)
        self.endpointer = Endpointer(search, pause_steps, self._dictation)
        self.verifier = Verifier(table, search)
        self.policy = Policy(table, search, window_steps, sensitivity)
        self.commands: list[Command] = []
        self._label = -1
        self._ending = (0, 0)

    def forget(self, now: int, in_mid_speech: bool) -> None:
        """The search has begun again."""
        if not in_mid_speech:  # how loud the past was would be held against the next sentence
            pack_into("256s", self.verifier.evidence, LEVELS, bytes(256))
        self.endpointer.quiet = self.endpointer.longest_pause
        self.verifier.answered = self._reported = now - PAUSE_STEPS
        self.policy.locked_until = -1
        self.verifier.talk_level = 0

    def step(self, tails: int, speaking: bool, now: int) -> None:
        search, endpointer, tail = self._search, self.endpointer, tails & 0x7FFF
        quiet = endpointer.quiet = 0 if speaking else endpointer.quiet + 1
        if speaking:
            self.verifier.evidence[LEVELS + (now - 1 & 255)] |= SPEECH
        if tails >> 15:
            self._consider(tails >> 15, True, now)
        if tail:
            self._consider(tail, False, now)
        elif self.policy.closes < 0:  # no sentence waits, and nor does the wake phrase's speaker
            self.verifier.talk_level = 0
        if quiet == _TURN_STEPS:
            self.policy.locked_until = -1
        if quiet == endpointer.longest_pause:
            search.drop_older(_STALE_STEPS)
            if tail:  # nothing would be left to show that it was never finished
                search.put(tail, COST, DROPPED)
        if search.full:
            self._relieve(now)
        if self.policy.closes >= 0:
            self.watch_window(now)

    def watch_window(self, now: int) -> None:
        policy, endpointer = self.policy, self.endpointer
        if 0 <= policy.closes < now and policy.expires(
            now, endpointer.quiet >= endpointer.longest_pause
        ):
            self.verifier.speaker = 0
            if self._on_event:
                self._on_event("wake_expired", None)

    def _relieve(self, now: int) -> None:
        """The records are running out. Dictation is passed on as far as it has come."""
        search, verifier = self._search, self.verifier
        search.full = False
        token = search.cheapest_older(0) if self._dictation else 0
        record = end = token and search.follow(token)
        at = len(self.commands)
        while end and now - search.steps_since(end) > verifier.answered:
            if search.get(end, LABEL) != BEGUN:
                odds = verifier.weigh(end, 0, COMMAND, now)
                self.commands.insert(at, self._reader.command(end, 0, odds, now))
                end = verifier.get(Evidence.begun)
            end = search.follow(end)  # a phrase that it followed with no pause
        search.drop_older(0, token and search.get(token, HISTORY))
        if record:
            for field in range(HISTORY, 8):
                search.put(record, field, 0)
            search.put(record, LABEL, BEGUN)

    def _flags(self, end: int) -> "tuple[int, int]":
        """The flags of that END record's intent, and its own."""
        label = self._search.get(end, LABEL) - ENDED
        if label != self._label:
            intent, _, flags = self._table.label(label)
            self._label, self._ending = label, (self._table.grammar["intents"][intent][1], flags)
        return self._ending

    def _consider(self, tail: int, urgent: bool, now: int) -> None:
        search = self._search
        age = search.work[tail + AGE]
        ripe = URGENT_STEPS if urgent else PAUSE_STEPS
        if age < ripe or search.get(tail, COST) == DROPPED:
            return
        end = search.follow(tail)
        if age == ripe and not self._dictation:  # an older one has passed this already
            trail = search.get(tail, TALLY) >> TRAIL_SHIFT
            if (
                self.verifier.weigh(end, trail, KEYWORD if urgent else COMMAND, now)
                < WORTH_REPORTING
            ):
                search.put(tail, COST, DROPPED)
                return
        flags, ending = self._flags(end)
        verdict = self.endpointer.judge(tail, urgent, flags, ending & CAN_GO_ON)
        if verdict == OVER:
            self._conclude(tail, urgent, now)
        if verdict != WAIT:
            search.put(tail, COST, DROPPED)

    def _conclude(self, tail: int, urgent: bool, now: int) -> None:
        """Sentences with no pause between them stand or fall together."""
        search, verifier = self._search, self.verifier
        end, token = search.follow(tail), tail
        trail = last_trail = search.get(tail, TALLY) >> TRAIL_SHIFT
        heard = []
        while end and now - search.steps_since(end) > verifier.answered + URGENT_STEPS:
            flags, ending = self._flags(end)
            kind = COMMAND
            if token and flags & WAKE:
                kind = WAKE_PHRASE
            elif token and (flags & ALWAYS or ending & OPEN_ENDED):
                kind = KEYWORD
            odds = verifier.weigh(end, trail, kind if token else FOLLOWED, now)
            begun = verifier.get(Evidence.begun)
            start, until = now - search.steps_since(begun), now - search.steps_since(end)
            if start < verifier.answered - URGENT_STEPS and urgent:
                return  # another reading of sound that has had its answer
            command = self._reader.command(end, token, odds, now)
            command.evidence = unpack_from("<" + "i" * COUNT, verifier.evidence, MEASURES)
            least = chance(self.policy.threshold(kind, flags, token))
            if command.confidence < least and not self._dictation:
                if self._on_event and odds >= WORTH_REPORTING and start > self._reported:
                    self._reported = until - URGENT_STEPS
                    self._on_event("rejected", command)
                if verifier.get(Evidence.talk) < SOME_TALK:  # it must not count against a retry
                    forget_speech(verifier.at, start, until)
                return
            if odds > NEVER:
                heard.append((command, flags, ending, start, until, verifier.get(Evidence.peak)))
            # What it seemed to follow may have been made of someone else's talk.
            end = search.follow(begun) * (self._dictation or not verifier.get(Evidence.talk_level))
            trail, token = search.work[begun + LED_BY], 0
        if not heard:
            return
        while heard:
            self._answer(*heard.pop())
        if urgent:
            search.put(0, 2 * LEAD, 2 * last_trail)  # the next may follow at once
        else:
            search.drop_older(search.work[tail + AGE])

    def _answer(
        self, command: Command, flags: int, ending: int, start: int, end: int, level: int
    ) -> None:
        if self.policy.admits(flags, ending, start, end):
            verifier = self.verifier
            verifier.answered = self._reported = end
            if not flags & ALWAYS:
                verifier.speaker = level if flags & WAKE else 0
            forget_speech(verifier.at, start, end + URGENT_STEPS)
            self.commands.append(command)
