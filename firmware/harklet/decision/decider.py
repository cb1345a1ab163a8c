"""Puts each finished sentence to the verifier, the endpointer and the policy, in turn."""

from struct import pack_into

from ..command import Command
from ..kernels.evidence import (
    CLEARLY,
    LEVELS,
    NO_SPEECH,
    TALK_BEFORE,
    Evidence,
    forget_speech,
    loudest,
)
from ..kernels.records import half
from ..kernels.search import AGE, BEGUN, ENDED, LABEL, LED_BY, PAUSE_STEPS, PAUSED
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table import Table
from ..table.table_format import ALWAYS, CAN_GO_ON, CAREFUL, OPEN_ENDED, WAKE
from .endpointer import COSTLY, RESUMED, SPEAKING, URGENT_STEPS, Endpointer
from .policy import Policy
from .result import Reader
from .verifier import COMMAND, FOLLOWED, KEYWORD, WAKE_PHRASE, Verifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .endpointer import Heard

    OnEvent = Callable[[str, object], object]

_WORTH_REPORTING = const(-48)  # log odds, below which a sentence is only talk
# Steps of silence:
_PHRASE_STEPS = const(15)  # for which a phrase of dictation waits, by default
_TURN_STEPS = const(24)  # after which a keyword is another turn's
_OPTIONAL_STEPS = const(37)  # for which a sentence that could go on waits, by default
_FAINT_WORD_STEPS = const(13)  # by which a faint last word lengthens that
_UNFINISHED_STEPS = const(70)  # for which one that cannot yet end waits
_NOTHING: "list[Heard]" = []


class Decider:
    """`step` adds to `commands`. Times are counts of searched steps.

    `quiet` counts the steps since speech was heard. At `settled`, every finished sentence is
    decided. After `longest_pause`, no other goes on.
    """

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
        self._dictation = dictation = table.grammar.get("dictation", False)
        pause = pause_steps or (_PHRASE_STEPS if dictation else _OPTIONAL_STEPS)
        self.settled = max(pause, _OPTIONAL_STEPS) + _FAINT_WORD_STEPS
        self.longest_pause = max(self.settled, _UNFINISHED_STEPS)
        self._commands = Endpointer(search, False, dictation, pause)
        self._keywords = Endpointer(search, True, dictation, pause)
        self.verifier = verifier = Verifier(table, search)
        self._reader = Reader(table, search, verifier, dictation)
        self.policy = Policy(table, search, verifier.evidence, window_steps, sensitivity)
        self.commands: list[Command] = []

    def forget(self, now: int, in_mid_speech: bool) -> None:
        """The search has begun again."""
        if not in_mid_speech:  # how loud the past was would be held against the next sentence
            pack_into("320s", self.verifier.evidence, LEVELS, bytes(320))
        self.quiet = self.longest_pause
        self._now = self._answered = self._reported = now - PAUSE_STEPS
        self._commands.held = self._keywords.held = []
        self.policy.locked_until = -1
        self.verifier.evidence[Evidence.muted] = 0

    def step(self, tails: int, speaking: int, now: int) -> None:
        self._now = now
        quiet = self.quiet = 0 if speaking else self.quiet + 1
        if tails >> 15 or self._keywords.held:
            self._follow(self._keywords, tails >> 15)
        if tails & 0x7FFF or self._commands.held:
            self._follow(self._commands, tails & 0x7FFF)
        if quiet == _TURN_STEPS:
            self.policy.locked_until = -1
        if quiet == self.longest_pause or self._search.full:
            self.give_up()
        if self.policy.closes >= 0:
            self.watch_window(now, tails & 0x7FFF)

    def watch_window(self, now: int, tail: int) -> None:
        """A command that began in time may still finish."""
        policy, search = self.policy, self._search
        if 0 <= policy.closes < now:
            policy.let_begin(False)
            late, best = now - policy.closes, search.cheapest_older(0)
            begun = search.cheapest_older(late - 1) or search.since_first(best) >= late
            if self.quiet >= self.longest_pause or not (begun or tail or self._commands.held):
                policy.close()
                if self._on_event and policy.has_wake:
                    self._on_event("wake_expired", None)

    def give_up(self) -> None:
        """On an unfinished sentence, when time or records run out. Dictation is passed on."""
        search, endpointer = self._search, self._commands
        age = 0 if search.full else _OPTIONAL_STEPS
        token = search.cheapest_older(age)
        goes_on, search.full = token * (search.full and self._dictation), False
        if not goes_on:
            self._release(endpointer)
        if token and (goes_on or not self._dictation):
            self._hold(endpointer, self._read(token, 0, 0), 0)
        self._release(endpointer)
        search.drop_older(0 if token else age, goes_on)  # or its late ending would have no rival

    def _follow(self, endpointer: Endpointer, tail: int) -> None:
        search, now = self._search, self._now
        if tail and search.work[tail + AGE] == endpointer.ripe:
            behind = endpointer.behind(tail, endpointer.ripe)
            if not self._hold(endpointer, self._read(tail, tail, -behind), behind):
                search.drop(tail, False)
                tail = 0
        if endpointer.held:
            last, flags, ending, _, end, level = endpointer.held[0]
            reasons = COSTLY * (flags & CAREFUL > 0) | SPEAKING * (self.quiet < URGENT_STEPS)
            if loudest(self.verifier.at, end + PAUSE_STEPS, now + 6) + CLEARLY > level:
                reasons |= RESUMED
            at_once = flags & (WAKE | ALWAYS) and not ending & CAN_GO_ON
            waits = endpointer.waits(tail, ending & CAN_GO_ON, reasons)
            if at_once or not waits or self.quiet == self.settled:
                self._release(endpointer)
                answered = self._answered == end
                if tail and search.work[tail + AGE] >= now - end:
                    search.drop(tail, answered and endpointer.urgent)
                if (answered or last.refused) and not endpointer.urgent:
                    search.drop_older(now - end)  # or a worse reading would end later

    def _read(self, token: int, tail: int, ahead: int) -> "list[Heard]":
        """That token's sentence, then those that it follows with no pause."""
        search, verifier, now = self._search, self.verifier, self._now
        evidence, end = verifier.evidence, search.follow(token)
        trail = search.trail(token)
        heard = _NOTHING  # talk must allocate nothing
        while end and now - search.steps_since(end) > self._answered + URGENT_STEPS:
            label, flags, ending = search.get(end, LABEL), 0, 0
            if label == BEGUN:
                end = search.follow(end)
                continue
            if ENDED <= label < PAUSED:
                intent, _, ending = self._table.label(label - ENDED)
                flags = self._table.grammar["intents"][intent][1]
            kind = FOLLOWED if heard else WAKE_PHRASE if flags & WAKE else COMMAND
            if kind == COMMAND and (flags & ALWAYS or ending & OPEN_ENDED):
                kind = KEYWORD
            odds = verifier.weigh(end, tail, trail, ahead, kind, now)
            begun = half(verifier.at, Evidence.begun, 0)
            start, until = now - search.steps_since(begun), now - search.steps_since(end)
            is_talk = odds < _WORTH_REPORTING * (tail > 0) or start < self._answered - URGENT_STEPS
            if heard:  # then it is talk only if it is also softer
                is_talk = odds < 0 and evidence[Evidence.peak] + CLEARLY <= heard[0][5]
            if is_talk and not self._dictation:
                break
            command = self._reader.command(end, tail, odds, now)
            heard = list(heard)
            heard.append((command, flags, ending, start, until, evidence[Evidence.peak]))
            least = self.policy.threshold(kind, flags)
            if self._dictation:
                if command.evidence[NO_SPEECH] > 8:
                    heard.pop()
            elif not command.intent:
                command.reason = "unfinished"
                break
            elif command.log_odds < least:
                command.reason = command.reason or "unsure"
                if odds < least:  # then they may all be other words
                    for later in heard[:-1]:
                        later[0].reason = "other_words"
                    break
            if evidence[Evidence.talk_level] and not self._dictation:
                evidence[Evidence.muted] = evidence[Evidence.talk_level]
                break  # what it seems to follow was made of that talk
            end, trail, tail, ahead = search.follow(begun), search.work[begun + LED_BY], 0, 0
        return heard

    def _hold(self, endpointer: Endpointer, heard: "list[Heard]", behind: int) -> "list[Heard]":
        """They take the place of those held, if they are the same speech gone on."""
        if heard:
            held, start = endpointer.held, heard[-1][3]
            if held and start + URGENT_STEPS >= held[0][4]:
                if start <= held[0][4] + endpointer.overtaken:  # it was by this, their neighbour
                    endpointer.overtaken = 0
                self._release(endpointer)
            endpointer.hold(heard, behind)
        return heard

    def _release(self, endpointer: Endpointer) -> None:
        verifier, held = self.verifier, endpointer.held
        while held:
            command, flags, ending, start, end, level = held.pop()
            if not (held or self._dictation) and endpointer.overtaken:
                command.reason = "other_words"
            if not (command.reason or self.policy.admits(flags, ending, start, end, level)):
                command.reason = "unwanted"
            if not command.reason:
                self._answered = self._reported = end
                forget_speech(verifier.at, 0 if ending & OPEN_ENDED else start, end + URGENT_STEPS)
                self.commands.append(command)
            elif self._on_event and start > self._reported:
                self._reported = end - URGENT_STEPS
                command.confidence *= command.reason == "unsure"
                self._on_event("rejected", command)
            if command.reason and command.evidence[TALK_BEFORE] < 3:
                forget_speech(verifier.at, start, end)  # it must not count against a retry
        if self.policy.closes < 0:
            verifier.evidence[Evidence.muted] = 0
