"""Reports sentences that the recogniser cannot tell apart."""

import json
from collections.abc import Callable
from itertools import chain

from harklet.values import CLOCK
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.grammar.conflicts import Parse, Symbols, difference, find_conflicts
from harklet_host.compiler.grammar.digraph import components
from harklet_host.compiler.grammar.limits import OutOfSteps
from harklet_host.compiler.grammar.nfa import Nfa
from harklet_host.compiler.grammar.problems import Place, Problems
from harklet_host.compiler.grammar.ties import count_items
from harklet_host.compiler.grammar.vocabulary import Vocabulary


def describe(automaton: Automaton, parse: Parse) -> str:
    slots = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in parse.slots.items())
    return " ".join([f"<{automaton.intents[parse.intent].name}>", *slots])


def _tells_time(parse: Parse) -> bool:
    return any(action[0] == CLOCK for word in parse.words for action in word.actions)


class Ambiguities:
    def __init__(
        self, automaton: Automaton, nfa: Nfa, vocabulary: Vocabulary, problems: Problems
    ) -> None:
        self._automaton = automaton
        self._nfa = nfa
        self._vocabulary = vocabulary
        self._problems = problems
        self.ties: list[tuple[Parse, Parse]] = []
        self.homophones: list[tuple[Parse, Parse]] = []  # within an intent

    def _find(self, spell: Callable[[str], list[Symbols]]) -> list[tuple[Parse, Parse]]:
        found = []
        try:
            for pair in find_conflicts(self._automaton, spell):
                found.append(pair)
        except OutOfSteps:
            self._problems.warn(
                next(iter(self._nfa.places.values())),
                "the grammar is too intricate to be checked in full for sentences that sound alike",
            )
        return found

    def _place(self, parse: Parse, spoken: str) -> Place:
        places = self._nfa.places
        return places.get((parse.intent, spoken)) or next(iter(places.values()))

    def check_words(self) -> None:
        """One sentence with two meanings is a warning."""
        reported = set()
        for pair in self._find(lambda spoken: [(spoken,)]):
            first, second = sorted(pair, key=lambda p: (p.intent, p.cost, count_items(p.words)))
            self.ties.append((first, second))
            if (first.intent, second.intent) not in reported:
                reported.add((first.intent, second.intent))
                parted = (b for a, b in zip(first.words, second.words, strict=True) if a != b)
                self._problems.warn(
                    self._place(second, next(parted, second.words[0]).spoken),
                    f'"{second.text}" has two meanings: {describe(self._automaton, first)} and '
                    f"{describe(self._automaton, second)}. The first wins",
                )

    def check_sounds(self, of_rules: bool) -> None:
        """Different words that sound the same, with different meanings, are a warning: a program
        gets both. Between the intents of rules, which can be reworded, they are an error."""
        states = self._automaton.states
        groups = components(range(len(states)), lambda n: (arc.target for arc in states[n].arcs))
        looped = {n for group in groups for n in group if len(group) > 1}
        looped.update(n for n, state in enumerate(states) for a in state.arcs if a.target == n)
        reported = set()
        for first, second in self._find(lambda word: [*self._vocabulary.sounds(word)] or [(word,)]):
            one, other = difference(first.spoken, second.spoken)
            if one == other:
                continue
            if first.intent == second.intent:
                self.ties.append((first, second))
                if all(map(_tells_time, (first, second))) and self._nfa.number_words >= {
                    *one,
                    *other,
                }:
                    continue  # "twenty to ten" and 22:10 are <TIME>'s own, and it has weighed them
            # "to fifty" and "two fifty", or "a t" and "eighty", come of the grammar's form and
            # cannot be reworded.
            by_form = first.intent == second.intent and (
                bool(self._nfa.number_words & {*one, *other})
                or (
                    len(one) != len(other)
                    and any(n in looped for n, _ in first.steps + second.steps)
                )
            )
            is_same = self._can_say(one, other) or self._can_say(other, one)
            if is_same and first.intent == second.intent and not by_form:
                self.homophones.append((first, second))
            if (pair := (frozenset([" ".join(one), " ".join(other)]), by_form)) not in reported:
                reported.add(pair)
                self._report_sounds(first, second, by_form, of_rules)

    def _report_sounds(self, first: Parse, second: Parse, by_form: bool, of_rules: bool) -> None:
        one, other = difference(first.spoken, second.spoken)
        place = self._place(second, other[0])
        meanings = f"{describe(self._automaton, first)} and {describe(self._automaton, second)}"
        both = f'"{first.text}" and "{second.text}"'
        if guessed := next(filter(self._vocabulary.is_guessed, other + one), None):
            self._problems.warn(
                place,
                f"{both} are guessed to sound the same, but mean {meanings}. "
                f'If they differ, respell one: {guessed} = "...";',
            )
        elif by_form or not (self._can_say(one, other) or self._can_say(other, one)):
            self._problems.warn(place, f"{both} can sound the same, but mean {meanings}")
        elif of_rules and first.intent != second.intent:
            self._problems.error(place, f"{both} sound the same, but mean {meanings}. Reword one")
        else:
            cure = "neither will be accepted. Reword one, or make them the values of a slot"
            if first.intent == second.intent:
                cure = (
                    "a program gets one, unsure, with the other among its alternatives. Ask which, "
                    "or give both one value: {slot=value}"
                )
            self._problems.warn(place, f"{both} sound the same, but mean {meanings}; {cure}")

    def _can_say(self, words: list[str], usual: list[str]) -> bool:
        """Whether the usual sound of the second is a way to say the first."""
        sounds = self._vocabulary.sounds
        phones = tuple(chain.from_iterable(way for word in usual for way in sounds(word)[:1]))
        ends = {0}
        for word in words:
            ways = sounds(word) or [()]
            ends = {at + len(w) for at in ends for w in ways if phones[at : at + len(w)] == w}
        return len(phones) in ends
