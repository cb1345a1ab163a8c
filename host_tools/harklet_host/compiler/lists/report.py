"""Explains a table's lists, as `harklet check` prints it."""

from collections.abc import Iterator

from harklet.lists.filling import ways_to_say
from harklet.lists.letter_to_sound import English
from harklet.lists.speller import GAP, Speller
from harklet.table import Table
from harklet_host import resources
from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.compiler.lists.given import Sounds, groups_in, names_in


def explain_lists(content: bytes, sounds: Sounds | None = None) -> Iterator[str]:
    """Lines of text. Without `sounds`, which a table does not keep, no pronunciation is shown."""
    table = Table(content)
    for list_name, names in names_in(table).items():
        if not names:
            yield f"<LIST:{list_name}> is empty until the program calls set_list."
            yield f"  To check some names, give --list {list_name}=FILE, with one on each line."
        else:
            yield f"<LIST:{list_name}> has {len(names)} name{'s' * (len(names) != 1)}."
        if sounds is not None:
            yield from _unusual(names, sounds)
        for group in groups_in(table, list_name):
            if len(group) > 1:
                quoted = " and ".join(f'"{name}"' for name in group)
                yield f"  {quoted} sound the same, so the program must ask which."
        yield ""


def _unusual(names: list[str], sounds: Sounds) -> Iterator[str]:
    width = min(24, max(map(len, names), default=0))
    with resources.english().open("rb") as file:
        speller = Speller(English(file))
        for name in names:
            words = lexicon.spoken(name)
            source = "(given)" if name in sounds else "(guessed)" * bool(lexicon.unknown(words))
            if source or not "".join(name.split()).isalpha():
                ways = " | ".join(map(_phones, ways_to_say(speller, name, sounds)))
                yield f"  {name:{width}}  {ways}  {source}".rstrip()


def _phones(way: bytes) -> str:
    words = (" ".join(PHONES[phone] for phone in word) for word in way.split(GAP))
    return f"/{' - '.join(words)}/"
