"""A grammar as a weighted finite-state automaton of words: the input of the graph compiler."""

from dataclasses import dataclass, field

from harklet import meaning
from harklet_host.compiler.grammar.syntax import Given
from harklet_host.compiler.lexicon.phones import Phones

# One step in filling a slot, as the firmware's `meaning` module reads it.
Action = tuple[Given, ...]
# An arc whose word has this as `spoken` stands for one or more free words. A language model's
# graph takes its place, and each of those words gets the arc's actions.
DICTATION = "<DICTATION>"
# One whose `spoken` starts with this stands for a name of that list: "<LIST:contacts>".
LIST = "<LIST:"
# The actions of a word that follows one which was left out: see `compiler.refusals`.
AFTER_LEFT_OUT: tuple[Action, ...] = ((meaning.VALUE, meaning.REFUSED, 1),)


def is_placeholder(spoken: str) -> bool:
    """Whether it stands for words that the grammar does not hold."""
    return spoken == DICTATION or spoken.startswith(LIST)


@dataclass(frozen=True)
class Word:
    """A spoken word. `text` is what it adds to a command's text; `actions` fill its slots."""

    spoken: str
    text: str
    actions: tuple[Action, ...] = ()


def refusing(spoken: str) -> Word:
    """A word that the graph holds only so that a sentence with it is refused."""
    return Word(spoken, spoken, ((meaning.WORDS, meaning.REFUSED),))


def refuses(actions: tuple[Action, ...]) -> bool:
    return any(action[1] == meaning.REFUSED for action in actions)


@dataclass(frozen=True)
class Aside:
    """One more filler, for the pauses of some states. It may be several words."""

    word: Word
    cost: float


@dataclass(frozen=True)
class Arc:
    """`word` is None for an epsilon arc: into garbage, or a back-off. `cost` is in nats."""

    word: Word | None
    target: int
    cost: float = 0.0


@dataclass(frozen=True)
class Ending:
    """A sentence may stop here, with this meaning. `open_ended`: any speech may follow it."""

    intent: int
    actions: tuple[Action, ...] = ()
    cost: float = 0.0
    open_ended: bool = False


@dataclass
class State:
    """Arcs and endings are in the order of the grammar's rules: the first of equals wins."""

    arcs: list[Arc] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    garbage: bool = False  # any speech may come here
    only_intent: int | None = None  # set on the first state of a path that has one intent left
    asides: tuple[Aside, ...] = ()

    @property
    def targets(self) -> list[int]:
        return [arc.target for arc in self.arcs]


@dataclass(frozen=True)
class Intent:
    name: str
    wake: bool = False
    always: bool = False
    careful: bool = False


@dataclass
class Automaton:
    """No sentence is empty, and epsilon arcs form no cycle.

    Sentences from `start` must follow a pause or another sentence. Those from `anywhere` may
    begin in the middle of speech: the wake phrase, `<ALWAYS>` and a leading `<GARBAGE>`.
    """

    states: list[State]
    start: int | None
    anywhere: int | None
    intents: list[Intent]
    list_slots: dict[str, list[str]] = field(default_factory=dict)  # by intent: they can repeat
    respellings: dict[str, list[Phones]] = field(default_factory=dict)  # by spoken word

    @property
    def entries(self) -> list[int]:
        return list(dict.fromkeys(s for s in (self.start, self.anywhere) if s is not None))

    @property
    def lists(self) -> list[str]:
        """The names of its `<LIST:name>`s."""
        spoken = {arc.word.spoken for state in self.states for arc in state.arcs if arc.word}
        return sorted(word[len(LIST) : -1] for word in spoken if word.startswith(LIST))


def predecessors(states: list[State]) -> list[list[int]]:
    """For each state, the source of every arc into it."""
    found: list[list[int]] = [[] for _ in states]
    for number, state in enumerate(states):
        for arc in state.arcs:
            found[arc.target].append(number)
    return found
