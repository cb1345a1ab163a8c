"""Chooses what a user is asked to say, so that every word of a grammar is said often enough."""

from collections import Counter
from collections.abc import Iterable

from harklet_host.compiler.grammar.automaton import Automaton, is_placeholder
from harklet_host.compiler.grammar.sentences import Sentences
from harklet_host.evaluation.phrases import Words

MAX_WORDS = 12  # in a prompt: a board holds about 6 s of sound

_CANDIDATES = 600


def choose(automaton: Automaton, said: Iterable[Words], takes: int, at_least: int) -> list[Words]:
    """What is still to be said after `said`: each word `takes` times, in `at_least` prompts.

    Words are asked for within their sentences, as they sound different there.
    """
    arcs = (arc for state in automaton.states for arc in state.arcs)
    vocabulary = {arc.word.text for arc in arcs if arc.word and not is_placeholder(arc.word.spoken)}
    candidates = _sentences(automaton)
    candidates += [(word,) for word in sorted(vocabulary.difference(*candidates))]
    uses = Counter(said)
    heard = Counter(word for sentence in uses.elements() for word in sentence)

    def worth(sentence: Words) -> tuple[float, int]:
        lacking = sum(max(takes - heard[word.casefold()], 0) for word in set(sentence))
        return lacking / (len(sentence) + 2), -uses[sentence]

    prompts = []
    while candidates and (worth(best := max(candidates, key=worth))[0] or uses.total() < at_least):
        prompts.append(best)
        uses[best] += 1
        heard.update(map(str.casefold, best))  # as takes are read: "dreißig" is "dreissig"
    return prompts


def _sentences(automaton: Automaton) -> list[Words]:
    sentences, intents = Sentences(automaton), range(len(automaton.intents))
    most = _CANDIDATES // len(intents) + 1
    texts = (text for intent in intents for text in sentences.samples(intent, most))
    found = (tuple(word for word in text.split() if not is_placeholder(word)) for text in texts)
    return [sentence for sentence in dict.fromkeys(found) if 0 < len(sentence) <= MAX_WORDS]
