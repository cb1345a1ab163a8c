"""Words that stand in each other's place with another meaning: opposites and closed classes.

`python -m harklet_host.compiler.lexicon.relations FOLDER` makes the list of opposites again, from
WordNet 3.0's database in that folder.
"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from harklet_host.compiler.lexicon.dictionary import DATA, look_up

UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NUMBERS = (
    "zero", *UNITS, "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen",
    "seventeen", "eighteen", "nineteen", *TENS,
)  # fmt: skip

# As people say them to devices, which WordNet does not tell.
_OPPOSITES = (
    "on off up down out", "in out", "open close shut", "opened closed", "start stop restart",
    "play pause stop", "pause resume", "mute unmute", "next previous", "next last", "yes no",
    "forward backward back", "forwards backwards", "with without", "add remove", "set cancel",
    "set reset", "accept decline", "answer ignore", "confirm cancel", "save delete", "dim brighten",
    "brighter dimmer darker", "louder quieter softer", "warmer cooler colder", "heating cooling",
    "heat cool", "raise lower", "higher lower", "faster slower", "activate deactivate",
    "dock undock", "grab drop release", "upstairs downstairs", "inside outside",
    "clockwise counterclockwise", "show hide", "left right", "to by", "day night",
    "before after", "front back", "go stop",
)  # fmt: skip
_CLASSES = (
    " ".join(NUMBERS),
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "half single double triple quadruple",
    "tiny small medium regular large huge",
    "low medium high full zero",
    "light medium dark",
    "hot warm cool cold iced",
    "left right up down forward back",
    "north south east west",
    "second minute hour day week month year",
    "seconds minutes hours days weeks months years",
    "today tonight tomorrow yesterday",
    "morning noon afternoon evening night midnight",
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april june july august september october november december",
    "red orange yellow green blue purple pink white black brown grey gold",
    "kitchen bedroom bathroom playroom hall hallway office study garage garden porch basement attic"
    " cellar lounge nursery",
    "living dining laundry guest",
    "front back side",
    "door window gate drawer blinds curtains",
    "fan heater oven pump alarm",
)
_NEGATING_PREFIXES = ("un", "dis", "de")
_LEAST_STEM = 3  # letters


def _related(groups: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for group in map(str.split, groups):
        for word in group:
            found[word] += (other for other in group if other != word)
    return dict(found)


@cache
def _wordnet() -> dict[str, list[str]]:
    return _related(gzip.decompress((DATA / "antonyms.txt.gz").read_bytes()).decode().splitlines())


_LISTED_OPPOSITES, _LISTED_CLASSES = _related(_OPPOSITES), _related(_CLASSES)


def opposites(word: str) -> list[str]:
    """Those that people say to devices, and those that differ by a prefix, as "unlock" does."""
    found = [other for other in antonyms(word) if other[-_LEAST_STEM:] == word[-_LEAST_STEM:]]
    if len(word) > _LEAST_STEM:
        found += filter(look_up, {word.removeprefix("un"), "un" + word} - {word})
    return list(dict.fromkeys(_LISTED_OPPOSITES.get(word, []) + sorted(found)))


def antonyms(word: str) -> list[str]:
    """In any of the word's senses, so most are seldom said in a command."""
    return _wordnet().get(word, [])


def same_class(word: str) -> list[str]:
    return list(dict.fromkeys(_LISTED_CLASSES.get(word, [])))


def _read_wordnet(folder: Path) -> Iterator[str]:
    """Pairs of dictionary words: both were met in WordNet's tagged texts, or one has a prefix."""
    met = {line.split("%")[0] for line in (folder / "cntlist.rev").read_text().splitlines()}
    for part in ("adj", "adv", "noun", "verb"):
        lines = (folder / f"data.{part}").read_text(encoding="latin-1").splitlines()
        synsets = {row[0]: row for line in lines if line[0] != " " and (row := line.split())}
        for row in synsets.values():
            for at in (at for at, field in enumerate(row[: row.index("|")]) if field == "!"):
                ends = (row, row[at + 3][:2]), (synsets[row[at + 1]], row[at + 3][2:])
                pair = [own[2 + 2 * int(place, 16)].split("(")[0] for own, place in ends]
                prefixed = any(pair[0] == prefix + pair[1] for prefix in _NEGATING_PREFIXES)
                if all(map(look_up, pair)) and (prefixed or met.issuperset(pair)):
                    yield " ".join(sorted(pair))


if __name__ == "__main__":
    text = "\n".join(sorted(set(_read_wordnet(Path(sys.argv[1])))))
    Path(str(DATA / "antonyms.txt.gz")).write_bytes(gzip.compress(text.encode(), mtime=0))
