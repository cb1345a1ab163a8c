"""`set_list`: puts names into a table in memory. A board drops this code once it has run."""

import sys
from struct import pack_into

from ..kernels.search import SearchState
from ..meaning import ALIKE
from ..portable import POINTER_BYTES, address, const
from ..table import Table, table_format
from ..table.graph_format import PAGE_SHIFT, Cell
from .english_format import FILE_NAME
from .labels import Labels
from .letter_to_sound import English
from .list_format import LIST_LABELS, LIST_SECTIONS, MAX_CHARACTERS, MAX_NAMES
from .speller import Speller
from .tree import Tree
from .ways import Ways

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from ..stream import Stream

    Sounds = Mapping[str, str | Sequence[str]] | None

_ACCENT_COST = const(12)  # 1/8 nat, as in a grammar
_MOST_PHONES = const(60)  # the search counts a word's phones in six bits
_MOST_SOUNDS = const(8)  # that a caller gives for one name


def set_list(
    stream: "Stream", name: str, names: "Iterable[str]", sounds: "Sounds", listener: "Any" = None
) -> None:
    """This is all of a listener's method, and none of it set-up, whose code would take 8 KB."""
    try:
        fill(stream._table, name, names, sounds)
    finally:
        if sys.implementation.name == "micropython":
            sys.modules.pop(__name__, None)
            delattr(sys.modules["harklet"], "filling")
    for number, page in enumerate(stream._table.pages):
        at = address(page) - (number * Cell.SIZE << PAGE_SHIFT)
        pack_into("<Q", stream._search.work, SearchState.SIZE + POINTER_BYTES * number, at)
    if listener:  # whose commands that wait may hold names that are gone
        listener._news[:] = [entry for entry in listener._news if not hasattr(entry[1], "slots")]
        listener._skip()
    else:
        stream._restart(0)


def fill(table: Table, name: str, names: "Iterable[str]", sounds: "Sounds") -> None:
    """The table changes only once all has gone well."""
    if name not in table.grammar.get("lists", ()):
        raise ValueError("the grammar has no <LIST:" + str(name) + ">")
    number, first_page, page_count = table.grammar["lists"][name]
    given = _distinct(names)
    labels = Labels(given)
    tree = Tree(labels, number * LIST_LABELS)
    pages = tree.grow(_pronounce(given, sounds), first_page, page_count)
    sections = labels.sections()
    table.pages[first_page : first_page + page_count] = pages
    first = number * LIST_SECTIONS
    table.sections(table_format.LABELS)[first : first + LIST_SECTIONS] = sections


def _distinct(names: "Iterable[str]") -> "list[str]":
    if isinstance(names, (str, bytes)):
        raise TypeError("give the names as a list, even if there is one")
    given: list[str] = []
    for name in names:
        if not isinstance(name, str):
            raise TypeError("a name must be text, and this is " + repr(name))
        if len(name) > MAX_CHARACTERS:
            raise _unusable(name, "it is longer than " + str(MAX_CHARACTERS) + " characters")
        if not name or ALIKE in name:
            raise _unusable(name, "it holds a control character" if name else "it is empty")
        if name not in given:
            if len(given) == MAX_NAMES:
                raise ValueError("a list holds at most " + str(MAX_NAMES) + " names")
            given.append(name)
    return given


def _pronounce(names: "list[str]", sounds: "Sounds") -> Ways:
    found = Ways()
    try:
        file = open(__file__[: __file__.rindex("filling")] + FILE_NAME, "rb")  # noqa: SIM115
    except OSError:
        raise OSError(FILE_NAME + " is missing; run `harklet flash` with this grammar") from None
    with file:
        speller = Speller(English(file))
        for number, name in enumerate(names):
            ways = ways_to_say(speller, name, sounds)
            for way in ways:
                found.add(way, 0, number)
                accented = speller.non_rhotic(way)
                if accented not in ways:
                    found.add(accented, _ACCENT_COST, number)
    return found


def ways_to_say(speller: Speller, name: str, sounds: "Sounds") -> "list[bytes]":
    """By its `sounds`, if it has any there."""
    own = sounds[name] if sounds and name in sounds else ()
    texts: Any = own if isinstance(own, (tuple, list)) else [own]
    ways = []
    try:
        for text in texts:
            if not isinstance(text, str):
                raise TypeError("sounds must be text, and these are " + repr(own))
            if len(texts) > _MOST_SOUNDS or len(text) > 4 * _MOST_PHONES:
                raise ValueError("its sounds are too many or too long")
            ways += speller.sounds(text)
        ways = ways or speller.ways(name)
        if len(ways[0]) > _MOST_PHONES:
            raise ValueError("it takes more than " + str(_MOST_PHONES) + " sounds")
    except ValueError as error:
        cure = "" if texts else "; give its sounds, or leave it out"
        raise _unusable(name, str(error) + cure) from None
    return [way for way in ways if len(way) <= _MOST_PHONES]


def _unusable(name: str, reason: str) -> ValueError:
    return ValueError("cannot use the name " + repr(name[:MAX_CHARACTERS]) + ": " + reason)
