"""Decides when a sentence is over, and whether it was really said."""

from ..command import Command
from ..kernels.search import (
    AGE,
    BEGUN,
    COST,
    DROPPED,
    ENDED,
    HASH,
    HISTORY,
    LABEL,
    LEAD,
    LED_BY,
    OPEN_STEPS,
    PAUSE_STEPS,
    PAUSED,
    PHONE_BITS,
    TALLY,
    TRAIL_SHIFT,
)
from ..portable import const, set_up
from ..search.viterbi import Search
from ..table import Table
from ..table.table_format import ALWAYS, CAN_GO_ON, CAREFUL, OPEN_ENDED, WAKE
from .evidence import NEVER, WORTH_REPORTING, Evidence
from .result import Reader, chance
from .wake_window import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    OnEvent = Callable[[str, object], object]

# In steps of 30 ms.
LONG_PAUSE = const(50)  # after which no sentence goes on
_URGENT_STEPS = const(4)  # for the best end of a keyword to be found
_PHRASE_STEPS = const(15)  # the pause that ends a phrase of dictation
_STOP_STEPS = const(4)  # of silence, which no stop within a word has
_LONGEST_TALK = const(500)  # that one keyword speaks for

# What an unfinished sentence may cost above a finished one, in 1/8 nat.
_HOPELESS = const(96)
_AHEAD = const(-8)
_OVERTAKEN = const(-64)
_NO_PHONES = const(52)  # if it lacks only the last word: see `_allowance`
_FAINT_PHONE = const(36)  # less, for each phone of that word

_SENSITIVITY_RANGE = const(80)  # so that no setting accepts what is barely worth reporting

# Indices of a calibration's "weights" and "needs". The last two use the weights of the first two.
_COMMAND = const(0)
_KEYWORD = const(1)
_WAKE = const(2)
_CAREFUL = const(3)
_ALWAYS = const(4)
SLIPS = const(3)  # a command's first rows of weights are for one wrong word, and the rest for talk


class Decider:
    """`step` adds to `commands`. Times are counts of searched steps."""

    @set_up
    def __init__(
        self,
        table: Table,
        search: Search,
        window: int,
        sensitivity: float,
        on_event: "OnEvent | None",
    ) -> None:
        self._table = table
        self._search = search
        self._reader = Reader(table, search)
        self._on_event = on_event
        calibration = table.model["calibration"]
        self._ease = int((sensitivity - 0.5) * _SENSITIVITY_RANGE)
        self._hazards: list[list[list[int]]] = calibration["weights"]
        self._needs: list[int] = calibration["needs"]
        self._dictation = table.grammar.get("dictation", False)
        flags = 0
        for intent in table.grammar["intents"]:
            flags |= intent[1]
        self.window = Window(search, window, flags & WAKE > 0)
        self.evidence = Evidence(search, calibration.get("hush", 0), table.grammar["choices"])
        self.commands: list[Command] = []
        self._label = -1
        self._ending = (0, 0)
        self.only(())

    def forget(self, now: int, in_mid_speech: bool) -> None:
        """The search has begun again."""
        if not in_mid_speech:  # how loud the past was would be held against the next sentence
            self.evidence.energies = bytearray(256)
        self.quiet = LONG_PAUSE  # steps since speech was heard
        self.evidence.answered = self._reported = now - PAUSE_STEPS
        self._talk_until = -1

    def only(self, names: "tuple[str, ...]") -> None:
        intents = self._table.grammar["intents"]
        for name in names:
            for intent in intents:
                if intent[0] == name:
                    break
            else:
                raise ValueError("the grammar has no intent " + repr(name))
        for number, (name, flags, _) in enumerate(intents):
            self._search.enabled[number] = not names or name in names or flags & (WAKE | ALWAYS) > 0

    def step(self, tails: int, speaking: bool, now: int) -> None:
        search = self._search
        if speaking:
            self.quiet = 0
        elif self.quiet <= LONG_PAUSE:
            self.quiet += 1
        if tails >> 15:
            self._consider(tails >> 15, True, now)
        if tails & 0x7FFF:
            self._consider(tails & 0x7FFF, False, now)
        if self.quiet == LONG_PAUSE:
            search.drop_older(OPEN_STEPS)
            if tails & 0x7FFF:  # it would have no rival left to show that it was never finished
                search.put(tails & 0x7FFF, COST, DROPPED)
            self._talk_until = -1
        if search.full:
            self._relieve(now)
        if self.window.closes >= 0:
            self.watch_window(now)

    def watch_window(self, now: int) -> None:
        window = self.window
        expired = 0 <= window.closes < now and window.expires(now, self.quiet >= LONG_PAUSE)
        if expired and self._on_event:
            self._on_event("wake_expired", None)

    def _relieve(self, now: int) -> None:
        """The records are running out. Dictation is passed on as far as it has come."""
        search = self._search
        search.full = False
        token = search.cheapest_older(0) if self._dictation else 0
        record = token and search.follow(token)
        if record and search.get(record, LABEL) != BEGUN:
            odds = self.evidence.weigh(record, 0, self._hazards[_COMMAND], now)
            self.commands.append(self._reader.command(record, 0, odds, now))
            search.drop_older(0, search.get(token, HISTORY))
            for field in range(HISTORY, 8):
                search.put(record, field, 0)
            search.put(record, LABEL, BEGUN)
        else:
            search.drop_older(0)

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
        ripe = _URGENT_STEPS if urgent else PAUSE_STEPS
        if age < ripe or search.get(tail, COST) == DROPPED:
            return
        end = search.follow(tail)
        if age == ripe and not self._dictation:  # an older one has passed this already
            hazards = self._hazards[_KEYWORD if urgent else _COMMAND]
            trail = search.get(tail, TALLY) >> TRAIL_SHIFT
            if self.evidence.weigh(end, trail, hazards, now) < WORTH_REPORTING:
                search.put(tail, COST, DROPPED)
                return
        rival = search.cheapest_older(age)
        behind = search.get(rival, COST) - search.get(tail, COST) if rival else _HOPELESS
        flags, ending = self._flags(end)
        can_go_on = ending & CAN_GO_ON
        if urgent:
            # A keyword gives way to a longer one; the wake phrase and <ALWAYS> to nothing.
            yields = can_go_on or not flags & (WAKE | ALWAYS)
            if yields and behind < (_HOPELESS if can_go_on else _AHEAD) and age < 2 * _URGENT_STEPS:
                return
            if not yields or behind > (_OVERTAKEN if can_go_on else _AHEAD):
                self._conclude(tail, urgent, now)
        elif behind >= _AHEAD or behind > self._allowance(end, rival):
            patience = _PHRASE_STEPS if self._dictation else OPEN_STEPS
            if self.quiet == LONG_PAUSE:  # a faint last word was counted as part of it
                patience = 0
            if behind < _AHEAD and age < patience + PAUSE_STEPS:
                return
            if can_go_on and behind < _HOPELESS and age < patience:
                return
            if self._dictation and self.quiet < _STOP_STEPS:
                return  # the next word has begun, and would be dropped with this phrase
            self._conclude(tail, urgent, now)
        search.put(tail, COST, DROPPED)

    def _allowance(self, end: int, rival: int) -> int:
        """How far ahead an unfinished sentence may be, before it rules out the one at `end`.

        It may be the same one, less its last word. A long word that trails off in noise costs
        more than a short one that was never said.
        """
        search = self._search
        word = search.follow(end)
        so_far = search.get(search.follow(word), HASH)
        if search.get(search.follow(rival), HASH) != so_far or search.get(word, LABEL) == PAUSED:
            return _OVERTAKEN
        return _NO_PHONES - _FAINT_PHONE * min(search.get(word, TALLY) & (1 << PHONE_BITS) - 1, 5)

    def _conclude(self, tail: int, urgent: bool, now: int) -> None:
        """Sentences with no pause between them stand or fall together."""
        search, evidence = self._search, self.evidence
        end, token = search.follow(tail), tail
        trail = last_trail = search.get(tail, TALLY) >> TRAIL_SHIFT
        heard = []
        while end and now - search.steps_since(end) > evidence.answered + _URGENT_STEPS:
            flags, ending = self._flags(end)
            kind = _COMMAND
            if token and flags & WAKE:
                kind = _WAKE
            elif token and (flags & ALWAYS or ending & OPEN_ENDED):
                kind = _KEYWORD
            # If a command follows at once, this is no stray talk: it can only be a slip.
            hazards = self._hazards[kind] if token else self._hazards[_COMMAND][:SLIPS]
            odds = evidence.weigh(end, trail, hazards, now)
            begun = evidence.begun
            start = now - search.steps_since(begun)
            if start < evidence.answered - _URGENT_STEPS and urgent:
                return  # another reading of sound that has had its answer
            need = self._needs[_ALWAYS if flags & ALWAYS and token else kind]
            if flags & CAREFUL:
                need = self._needs[_CAREFUL] + max(need - self._needs[_COMMAND], 0)
            command = self._reader.command(end, token, odds, now)
            command.evidence = tuple(evidence.measures)
            if command.confidence < chance(need - self._ease) and not self._dictation:
                if self._on_event and odds >= WORTH_REPORTING and start > self._reported:
                    self._reported = now - search.steps_since(end) - _URGENT_STEPS
                    self._on_event("rejected", command)
                return
            if odds > NEVER:
                heard.append((command, flags, ending, start, now - search.steps_since(end)))
            end, trail, token = search.follow(begun), search.work[begun + LED_BY], 0
        if not heard:
            return
        while heard:
            self._answer(*heard.pop())
        if urgent:
            search.put(0, 2 * LEAD, 2 * last_trail)  # the next may follow at once
        else:
            search.drop_older(search.work[tail + AGE])

    def _answer(self, command: Command, flags: int, ending: int, start: int, end: int) -> None:
        if flags & WAKE:
            self.window.open(end)
        elif not flags & ALWAYS:
            if not self.window.admits(start):
                return
            if ending & OPEN_ENDED:
                if start < self._talk_until:
                    return
                self._talk_until = end + _LONGEST_TALK
            self.window.close()
        self.evidence.answered = self._reported = end
        self.commands.append(command)
