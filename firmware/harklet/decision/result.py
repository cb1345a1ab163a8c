"""Turns the records of a finished sentence into a Command, with its other meanings."""

from math import exp

from .. import meaning
from ..command import Command
from ..kernels.search import BEGUN, ENDED, LABEL, PAUSED, PHONE_BITS, TALLY
from ..portable import const
from ..search.lattice import readings
from ..search.viterbi import Search
from ..table import Table
from .verifier import NEVER, ODDS_UNIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STEP_MS = const(30)
_MARGIN_SCALE = const(8)  # quarter nats for a nat of odds, as steps are not independent
_WIDEST_MARGIN = const(80)


def chance(log_odds: int) -> float:
    return 1 / (1 + exp(max(-20, min(20, -log_odds / ODDS_UNIT))))


def _hundredths(value: float) -> float:
    return int(value * 100 + 0.5) / 100


class Reader:
    def __init__(self, table: Table, search: Search) -> None:
        self._table = table
        self._search = search
        self._dictation = table.grammar.get("dictation", False)

    def command(self, end: int, tail: int, log_odds: int, now: int) -> Command:
        """The sentence that record `end` closes. `now` counts the steps that have been searched.

        Its chance of having been said is shared among the meanings that it may have had.
        """
        most, widest = (20, 254) if self._dictation else (4, _WIDEST_MARGIN)
        commands: list[Command] = []
        shares: list[float] = []
        meanings: list[object] = []
        decoded: dict[int, Any] = {}  # readings share most labels, and decoding is slow
        for margin, records in readings(self._search, end, tail, most, widest):
            command = self._read(records, now, decoded)
            if command.slots.pop(meaning.DECOY, 0):
                if commands:
                    continue
                log_odds = NEVER
            meant = (command.intent, command.slots, self._dictation and command.text)
            # Of two meanings for the same words, the grammar has already chosen the first.
            if meant not in meanings and command.text not in meanings:
                meanings += (meant, command.text)
                commands.append(command)
                shares.append(exp(-margin / _MARGIN_SCALE))
        best, said = commands[0], chance(log_odds) / sum(shares)
        for name, value in best.slots.items():
            agreed = 0.0
            for number, command in enumerate(commands):
                agreed += shares[number] * (command.slots.get(name) == value)
            best.slot_confidence[name] = _hundredths(agreed * said)
        for number, command in enumerate(commands):
            command.confidence = _hundredths(shares[number] * said)
        best.alternatives = commands[1:10]
        return best

    def _read(self, records: list[int], now: int, decoded: "dict[int, Any]") -> Command:
        search, table = self._search, self._table
        labels, words, intent = [], [], 0
        start = since = (now - search.steps_since(records[0])) * _STEP_MS
        for record in records:
            label = search.get(record, LABEL)
            until = (now - search.steps_since(record)) * _STEP_MS
            if label < PAUSED and label not in decoded:
                decoded[label] = table.label(label & ~ENDED)
            if label < ENDED:
                text, actions = decoded[label]
                labels.append((text, actions))
                if text:
                    cost = search.get(record, TALLY) >> PHONE_BITS
                    fit = chance(112 - 6 * cost * _STEP_MS // (until - since + 90))
                    words.append((text, since / 1000, (until + _STEP_MS) / 1000, _hundredths(fit)))
            elif label != BEGUN and label != PAUSED:
                intent, actions, _ = decoded[label]
                labels.append(("", actions))
            since = until
        name, _, list_slots = table.grammar["intents"][intent]
        text, slots = meaning.read(labels, list_slots)
        command = Command(name, slots, text, start / 1000, since / 1000)
        command.labels = labels
        command.words = words
        return command
