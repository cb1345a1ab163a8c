"""Turns the records of a sentence into a Command, with its other meanings and its chances."""

from math import exp, log
from struct import unpack_from

from .. import meaning
from ..command import Command
from ..kernels.evidence import COUNT, MEASURES, Evidence, loudest
from ..kernels.search import ENDED, HASH, LABEL, PAUSED, PHONE_BITS, TALLY, Record
from ..portable import const, set_up
from ..search.lattice import readings
from ..search.viterbi import Search
from ..table import Table
from .verifier import ODDS_UNIT, Verifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STEP_MS = const(30)
_PLAIN_COST = const(26)  # for a phone: noise that passes for a word mostly costs more
MARGIN_SCALE = const(8)  # quarter nats for a nat of odds, as steps are not independent
WIDEST_MARGIN = const(80)


def chance(log_odds: int) -> float:
    return 1 / (1 + exp(max(-20, min(20, -log_odds / ODDS_UNIT))))


def _hundredths(value: float) -> float:
    return int(value * 100 + 0.5) / 100


class Reader:
    @set_up
    def __init__(self, table: Table, search: Search, verifier: Verifier, dictation: bool) -> None:
        self._table = table
        self._search = search
        self._verifier = verifier
        self._dictation = dictation
        # A word's log odds, in 1/256: a bias, and weights for its cost and its sentence's odds.
        self._word_weights: list[int] = table.model["calibration"]["words"]

    def command(self, end: int, tail: int, odds: int, now: int) -> Command:
        """The sentence that record `end` closes, to which the verifier has just given `odds`."""
        verbatim = self._dictation
        commands: list[Command] = []
        meanings: list[object] = []
        decoded: dict[int, Any] = {}  # readings share most labels, and decoding is slow
        most, widest = (20, 254) if verbatim else (4, WIDEST_MARGIN)
        for margin, records in readings(self._search, end, tail, most, widest):
            command = self._read(records, odds, now, decoded)
            meant = (command.intent, command.slots, command.reason, verbatim and command.text)
            # Of two meanings for the same words, the grammar has already chosen the first.
            if meant not in meanings and command.text not in meanings:
                meanings += (meant, command.text)
                commands.append(command)
                command.confidence = exp(-margin / MARGIN_SCALE)  # at first, its share
        best, others = commands[0], sum([it.confidence for it in commands[1:]]) + 1e-9
        closeness = max(WIDEST_MARGIN + int(MARGIN_SCALE * log(others)), 0)
        best.log_odds = self._verifier.among_readings(closeness)
        best.evidence = unpack_from("i" * COUNT, self._verifier.evidence, MEASURES)
        sure = 0 if best.reason else chance(best.log_odds)
        # If the sentence is false, then so is some word: its words share at least that doubt.
        doubt = sum([1 - word[3] for word in best.words]) + 1e-9
        scale = max(chance(-odds) / doubt, 1) if self._word_weights[2] else 1
        for name, value in best.slots.items():
            agreed = sum([it.confidence for it in commands if it.slots.get(name) == value])
            own = (1 - scale * (1 - best.slot_confidence.get(name, 1))) * agreed / (1 + others)
            best.slot_confidence[name] = _hundredths(max(own, sure))
        for number, (text, start, until, own) in enumerate(best.words):
            agreed = sum([it.confidence for it in commands if f" {text} " in f" {it.text} "])
            own = (1 - scale * (1 - own)) * agreed / (1 + others)
            best.words[number] = text, start, until, _hundredths(own)
        for command in commands[1:]:
            command.confidence = _hundredths(command.confidence * min(sure, (1 - sure) / others))
        best.alternatives = [it for it in commands[1:10] if not it.reason]
        best.confidence = _hundredths(sure)
        return best

    def _read(self, records: list[int], odds: int, now: int, decoded: "dict[int, Any]") -> Command:
        search, table, verifier = self._search, self._table, self._verifier
        intents = table.grammar["intents"]
        bias, of_cost, of_odds = self._word_weights
        labels, words = [], []
        intent = intents[0] if self._dictation else ("", 0, ())
        chances: dict[str, float] = {}
        start = since = (now - search.steps_since(records[0])) * _STEP_MS
        for record in records:
            label = search.get(record, LABEL)
            until = (now - search.steps_since(record)) * _STEP_MS
            if label < PAUSED:
                if label not in decoded:
                    decoded[label] = table.label(label & ~ENDED)
                text, actions = decoded[label][:2]
                phones = search.get(record, TALLY) & (1 << PHONE_BITS) - 1
                cost = 8 * search.work[record + Record.phone_sum] // (phones + 1)
                if label >= ENDED:
                    intent, text = intents[text], ""
                elif search.get(record, HASH) == search.get(search.follow(record), HASH):
                    level = loudest(verifier.at, since // _STEP_MS, until // _STEP_MS)
                    span = Evidence.own_span if cost > _PLAIN_COST else Evidence.plain_span
                    if level + verifier.evidence[span] <= verifier.evidence[Evidence.peak]:
                        text, actions = "", ()  # it is someone else's aside
                labels.append((text, actions))
                if text:
                    own = chance(bias + of_cost * cost + of_odds * odds >> 8)
                    words.append((text, since / 1000, (until + _STEP_MS) / 1000, own))
                    for action in actions:
                        chances[action[1]] = min(chances.get(action[1], 1), own)
            since = until
        text, slots = meaning.read(labels, intent[2])
        command = Command(intent[0], slots, text, start / 1000, since / 1000)
        command.labels, command.words, command.slot_confidence = labels, words, chances
        if meaning.REFUSED in slots:
            chances.pop(meaning.REFUSED, 0)
            command.refused = slots.pop(meaning.REFUSED)
            command.reason = "left_out" if command.refused == 1 else "other_words"
        return command
