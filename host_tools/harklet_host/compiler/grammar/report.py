"""Explains a grammar to its author, as `harklet check` prints it."""

import math
from collections.abc import Iterator, Mapping

from harklet_host.compiler.grammar.ambiguity import describe
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.grammar.compiler import Grammar
from harklet_host.compiler.grammar.confusions import find_confusions
from harklet_host.compiler.grammar.limits import OutOfSteps
from harklet_host.compiler.grammar.sentences import Sentences

_SAMPLES = 3
_MAX_CONFUSIONS = 20


def _sentences(count: int | None) -> str:
    if count is None:
        return "unlimited sentences"
    if count >= 10**15:
        return f"about 10^{round(math.log10(count))} sentences"
    return f"{count:,} sentence{'s' * (count != 1)}"


def _slots(automaton: Automaton, intent: int, known: Mapping[str, list[str]]) -> str:
    name = automaton.intents[intent].name
    lists = automaton.list_slots.get(name, [])
    return ", ".join(slot + " (a list)" * (slot in lists) for slot in known.get(name, []))


def explain_intents(
    name: str, automaton: Automaton, slots: Mapping[str, list[str]]
) -> Iterator[str]:
    try:
        sentences = Sentences(automaton)
    except OutOfSteps:
        sentences = None
    total = _sentences(sentences.count()) if sentences else "too many sentences to count"
    count = len(automaton.intents)
    yield f"{name}: {count:,} intent{'s' * (count != 1)}, {total}"
    yield ""
    for number, intent in enumerate(automaton.intents):
        facts = [_sentences(sentences.count(number))] if sentences else []
        kinds = {"wake phrase": intent.wake, "always": intent.always, "careful": intent.careful}
        facts += [kind for kind, holds in kinds.items() if holds]
        yield f"<{intent.name}>  {', '.join(facts)}"
        if listed := _slots(automaton, number, slots):
            yield f"  slots: {listed}"
        for sample in sentences.samples(number, _SAMPLES) if sentences else ():
            if sample != intent.name.lower():
                yield f'  "{sample}"'


def _unusual_words(grammar: Grammar) -> Iterator[str]:
    vocabulary = grammar.vocabulary
    rows, any_guessed = [], False
    for written, readings in vocabulary.readings.items():
        words = readings[0]
        guessed = any(map(vocabulary.is_guessed, words))
        respelled = any(word in vocabulary.respellings for word in words)
        plain = readings == [(written.lower(),)] and written.replace("'", "").isalpha()
        acronym = vocabulary.cased and written.isupper() and 1 < len(written) <= 3
        if not words or (plain and not (guessed or respelled or acronym)):
            continue
        ways = [" ".join(reading) for reading in readings]
        said = " | ".join(ways[:3] + ["..."] * (len(ways) > 3))
        phones = " - ".join(" ".join(next(iter(vocabulary.sounds(word)), ())) for word in words)
        any_guessed |= guessed
        source = "  (guessed)" if guessed else "  (respelled)" * respelled
        rows.append((written, f"{said}  /{phones}/{source}"))
    if rows:
        yield ""
        yield "How unusual words are heard:"
        width = min(24, max(len(written) for written, _ in rows))
        yield from (f"  {written:{width}}  {heard}" for written, heard in rows)
    if any_guessed:
        yield 'To correct a guess, add a line such as: roomba = "room bah";'


def _confusions(grammar: Grammar) -> Iterator[str]:
    pairs = find_confusions(grammar.automaton, grammar.vocabulary.sounds)
    if pairs:
        yield ""
        yield "Easy to confuse:"
    for pair in pairs[:_MAX_CONFUSIONS]:
        yield "  " + " and ".join(f'"{p.text}" ({describe(grammar.automaton, p)})' for p in pair)
    if len(pairs) > _MAX_CONFUSIONS:
        yield f"  and {len(pairs) - _MAX_CONFUSIONS:,} more pairs"


def explain(grammar: Grammar) -> Iterator[str]:
    """Lines of text."""
    yield from explain_intents(grammar.name, grammar.automaton, grammar.slots)
    if not grammar.vocabulary.as_written:
        yield from _unusual_words(grammar)
        yield from _confusions(grammar)
