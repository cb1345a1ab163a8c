"""Makes one word of the names in a list that sound the same. A board gives a reading for each.

Left apart, they would tie in the search, and each would make the other too doubtful to accept.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, product

from harklet.meaning import ALIKE, NEXT, WORDS
from harklet_host.compiler.grammar.automaton import Action, Arc, Automaton, Ending, State, Word
from harklet_host.compiler.grammar.conflicts import Parse
from harklet_host.compiler.lexicon import Phones

BETWEEN: Action = (NEXT, ALIKE)  # parts the names' actions, as ALIKE parts their texts
_MOST_WORDS = 4  # in which names differ
_MOST_SOUNDS = 4  # of each name


@dataclass(frozen=True)
class Branch:
    words: tuple[Word, ...]
    ending: Ending | None  # unless it meets the other branches again


@dataclass(frozen=True)
class Homophones:
    """Paths that part at the state `source`, and meet at `target` or else all end."""

    source: int
    branches: tuple[Branch, ...]
    target: int | None


def group(automaton: Automaton, pairs: Iterable[tuple[Parse, Parse]]) -> list[Homophones]:
    """`pairs` are sentences of one intent that sound the same."""
    groups: dict[tuple[int, int | None], list[dict[Branch, None]]] = {}
    for pair in pairs:
        if found := _where_they_differ(automaton, pair):
            known = groups.setdefault((found.source, found.target), [])
            touched = [each for each in known if not each.keys().isdisjoint(found.branches)]
            known[:] = [each for each in known if each not in touched]
            known.append(dict.fromkeys(chain(*touched, found.branches)))
    return _widened(
        [
            Homophones(source, tuple(branches), target)
            for (source, target), known in groups.items()
            for branches in known
        ]
    )


def _widened(groups: list[Homophones]) -> list[Homophones]:
    """Names that meet at once are all in any group that one of them begins. That comes first."""
    meeting = {(g.source, b.words): g for g in groups if g.target is not None for b in g.branches}

    def with_others(group: Homophones, branch: Branch) -> Iterator[Branch]:
        yield branch
        for count in range(1, len(branch.words) + 1):
            if (inner := meeting.get((group.source, branch.words[:count]), group)) is not group:
                for other in inner.branches:
                    yield replace(branch, words=other.words + branch.words[count:])

    wide = (
        replace(g, branches=tuple(dict.fromkeys(n for b in g.branches for n in with_others(g, b))))
        for g in groups
    )
    return sorted(wide, key=lambda g: -len(g.branches))


def _where_they_differ(automaton: Automaton, pair: tuple[Parse, Parse]) -> Homophones | None:
    states = automaton.states
    first, second = (list(parse.steps) for parse in pair)
    target = pair[0].last[0] if pair[0].last == pair[1].last else None
    while first and second and first[0] == second[0]:
        del first[0], second[0]
    while target is not None and first and second and first[-1] == second[-1]:
        target, _ = first.pop()
        second.pop()
    if not (first and second and first[0][0] == second[0][0]):
        return None
    branches = []
    for parse, steps in zip(pair, (first, second), strict=True):
        words = tuple(filter(None, (states[state].arcs[index].word for state, index in steps)))
        if not len(words) == len(steps) <= _MOST_WORDS:
            return None
        ending = states[parse.last[0]].endings[parse.last[1]] if target is None else None
        branches.append(Branch(words, ending and replace(ending, cost=0.0)))
    return Homophones(first[0][0], tuple(branches), target)


def merged(
    automaton: Automaton, groups: list[Homophones], sounds: Callable[[str], list[Phones]]
) -> Automaton:
    if not groups:
        return automaton
    states, respellings = list(automaton.states), dict(automaton.respellings)
    for homophones in groups:
        paths = [_arcs(states, homophones.source, branch) for branch in homophones.branches]
        if not all(paths):  # an earlier group has taken one of them
            continue
        for branch in homophones.branches:
            states[homophones.source] = _without(states, states[homophones.source], branch)
        names, common = _split(homophones.branches)
        word = _one_word(names)
        ways = (product(*(sounds(each.spoken) for each in name.words)) for name in names)
        said = (tuple(chain(*way)) for each in ways for way in islice(each, _MOST_SOUNDS))
        respellings[word.spoken] = list(dict.fromkeys(said))

        # A path has its gate on the first state that leaves one intent.
        gates = (states[arc.target].only_intent for arc in paths[0])
        gate = next((intent for intent in gates if intent is not None), None)
        if (target := homophones.target) is None:
            endings = [replace(name.ending, actions=()) for name in names[:1] if name.ending]
            states.append(State(endings=endings, only_intent=gate))
            target = len(states) - 1
        elif not common and gate not in (None, states[target].only_intent):
            states.append(replace(states[target], only_intent=gate))
            target = len(states) - 1
        for later in reversed(common):
            states.append(State([Arc(later, target)], only_intent=gate))
            target = len(states) - 1
        cost = min(sum(arc.cost for arc in path) for path in paths)
        source = states[homophones.source]
        states[homophones.source] = replace(source, arcs=[*source.arcs, Arc(word, target, cost)])
    return replace(automaton, states=states, respellings=respellings)


def _arcs(states: list[State], number: int, branch: Branch) -> list[Arc]:
    arcs = []
    for word in branch.words:
        if not (arc := next((arc for arc in states[number].arcs if arc.word == word), None)):
            return []
        arcs.append(arc)
        number = arc.target
    return arcs


def _without(states: list[State], state: State, branch: Branch) -> State:
    """A copy, which leads to new copies of the states along the branch: others may share those."""
    if not branch.words:
        kept = [each for each in state.endings if replace(each, cost=0.0) != branch.ending]
        return replace(state, endings=kept) if branch.ending else State()
    arcs = []
    for arc in state.arcs:
        if arc.word != branch.words[0]:
            arcs.append(arc)
            continue
        rest = _without(states, states[arc.target], replace(branch, words=branch.words[1:]))
        if rest.arcs or rest.endings:
            states.append(rest)
            arcs.append(replace(arc, target=len(states) - 1))
    return replace(state, arcs=arcs)


def _split(names: tuple[Branch, ...]) -> tuple[tuple[Branch, ...], tuple[Word, ...]]:
    """The names, and the last words that they all have."""
    common: tuple[Word, ...] = ()
    while all(len(name.words) > 1 and name.words[-1] == names[0].words[-1] for name in names):
        common = (names[0].words[-1], *common)
        names = tuple(replace(name, words=name.words[:-1]) for name in names)
    return names, common


def apart(word: Word) -> list[Word]:
    """The names of a word that `merged` made; else just the word."""
    actions: list[list[Action]] = [[]]
    for action in word.actions:
        if action == BETWEEN:
            actions.append([])
        else:
            actions[-1].append(action)
    texts = word.text.split(ALIKE)
    if len(texts) != len(actions) or len(texts) == 1:
        return [word]
    return [Word(text, text, tuple(own)) for text, own in zip(texts, actions, strict=True)]


def _one_word(names: tuple[Branch, ...]) -> Word:
    actions: list[Action] = []
    for name in names:
        for word in name.words:
            actions += [(*a, word.text) if a == (WORDS, a[1]) else a for a in word.actions]
        actions += [*(name.ending.actions if name.ending else ()), BETWEEN]
    spoken = ALIKE.join(" ".join(word.spoken for word in name.words) for name in names)
    text = ALIKE.join(" ".join(word.text for word in name.words) for name in names)
    return Word(spoken, text, tuple(actions[:-1]))
