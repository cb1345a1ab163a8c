"""The stages from text to automaton, in order."""

import re
from dataclasses import dataclass

from harklet_host.compiler.grammar import checks, homophones, limits
from harklet_host.compiler.grammar.ambiguity import Ambiguities
from harklet_host.compiler.grammar.analysis import check_size
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.grammar.determinise import determinise
from harklet_host.compiler.grammar.gc_control import no_collection
from harklet_host.compiler.grammar.homophones import Homophones
from harklet_host.compiler.grammar.intents import choose_intents
from harklet_host.compiler.grammar.minimise import minimise
from harklet_host.compiler.grammar.modules import link, read_source
from harklet_host.compiler.grammar.nfa import Nfa
from harklet_host.compiler.grammar.problems import Problem, Problems, Source
from harklet_host.compiler.grammar.recursion import remove_recursion
from harklet_host.compiler.grammar.syntax import Rule
from harklet_host.compiler.grammar.ties import break_ties
from harklet_host.compiler.grammar.vocabulary import OwnWords, Vocabulary
from harklet_host.files import FilePath


@dataclass
class Grammar:
    name: str
    automaton: Automaton
    slots: dict[str, list[str]]  # by intent
    rule_sizes: dict[str, int]  # spoken words over all uses of each rule, the largest first
    vocabulary: Vocabulary
    warnings: list[Problem]
    homophones: list[Homophones]

    def by_sound(self) -> Automaton:
        """For a table: names that sound the same are one word."""
        return homophones.merged(self.automaton, self.homophones, self.vocabulary.sounds)

    def largest_rules(self, count: int = 3) -> str:
        largest = list(self.rule_sizes.items())[:count]
        return ", ".join(f"<{name}> ({size:,} word{'s' * (size != 1)})" for name, size in largest)


def load(path: FilePath, *, as_written: bool = False, own_words: OwnWords | None = None) -> Grammar:
    """Raises GrammarError, with every fault that was found.

    `as_written` is for a classic scorer: each token is then one spoken word.
    `own_words` are those that a model learned from takes, with their sounds.
    """
    return _compile(read_source(path), as_written, own_words or {})


def loads(
    text: str, name: str = "grammar", *, as_written: bool = False, own_words: OwnWords | None = None
) -> Grammar:
    """`name` is the file that messages name, and beside which imports are looked for."""
    source = Source(name, re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    return _compile(source, as_written, own_words or {})


@no_collection()
def _compile(source: Source, as_written: bool, own_words: OwnWords) -> Grammar:
    problems = Problems()
    linked = link(source, problems)
    chosen = choose_intents(linked, problems)
    remove_recursion(linked, problems)
    rules, intents = list(chosen), list(chosen.values())
    problems.stop_on_errors()
    check_size(linked, rules, problems)
    vocabulary = Vocabulary(linked, as_written, own_words, problems)
    try:
        nfa = Nfa(linked, rules, vocabulary, problems)
        if not as_written:
            vocabulary.guess_unknown({word: place for (_, word), place in nfa.places.items()})
        states, (start, anywhere) = minimise(determinise(nfa, intents), [0, 1])
    except limits.OutOfSteps:
        problems.refuse(
            rules[0].place,
            f"the grammar passes the limit of {limits.MAX_STEPS:,} steps to compile. Use fewer "
            "optional parts in a row, repeats that overlap, or large ranges with odd steps",
        )
    names = [intent.name for intent in intents]
    lists = {name: slots for name, slots in zip(names, nfa.list_slots, strict=True) if slots}
    automaton = Automaton(states, start, anywhere, intents, lists, vocabulary.respellings)
    alike = _check(automaton, rules, nfa, vocabulary, linked.modules[0].kind, problems)
    slots = dict(zip(names, nfa.slots, strict=True))
    sizes = dict(nfa.rule_sizes.most_common())
    return Grammar(source.name, automaton, slots, sizes, vocabulary, problems.warnings, alike)


def _check(
    automaton: Automaton,
    rules: list[Rule],
    nfa: Nfa,
    vocabulary: Vocabulary,
    kind: str,
    problems: Problems,
) -> list[Homophones]:
    checks.check_intents_can_fire(automaton, rules, problems)
    if not vocabulary.as_written:
        vocabulary.check({word: place for (_, word), place in reversed(nfa.places.items())})
    problems.stop_on_errors()
    checks.check_always_interrupts(automaton, rules, problems)
    if kind == "imported":
        checks.check_single_values(automaton, rules, problems)
    ambiguities = Ambiguities(automaton, nfa, vocabulary, problems)
    ambiguities.check_words()
    if not vocabulary.as_written:
        ambiguities.check_sounds(of_rules=kind == "jsgf")
        if automaton.intents[0].wake:
            checks.check_wake_phrase(automaton, rules[0], vocabulary, problems)
    problems.stop_on_errors()
    break_ties(automaton, ambiguities.ties)
    return homophones.group(automaton, ambiguities.homophones)
