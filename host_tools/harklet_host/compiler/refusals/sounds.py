"""How alike words sound to a model."""

import gzip
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from harklet.table import table_format
from harklet_host import resources
from harklet_host.compiler.lexicon import Phones, dictionary
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_network import read_network
from harklet_host.model.units import OWN, english_units

SAME_SOUND = 0.5  # a distance, under which no speaker keeps two words apart
_GAP = 0.7  # for a phone that one word has and the other lacks
_NUMBERS = {phone + own: number for number, phone in enumerate(PHONES) for own in ("", OWN)}
_known: dict[bytes, "Sounds"] = {}


class _Words:
    """Pronunciations, side by side."""

    def __init__(self, ways: Sequence[Phones]) -> None:
        self.lengths = np.array([len(way) for way in ways])
        self.phones = np.zeros((self.lengths.max(), len(ways)), np.intp)
        for number, way in enumerate(ways):
            self.phones[: len(way), number] = [_NUMBERS[phone] for phone in way]


@cache
def _common() -> tuple[list[str], _Words]:
    with gzip.open(resources.models() / "general.arpa.gz", "rt") as lines:
        rows = map(str.split, takewhile(lambda line: "2-grams" not in line, lines))
        words = [row[1] for row in rows if row[1:] and row[1].isalpha()]
    ways = {word: listed[0] for word in words if (listed := dictionary.look_up(word))}
    return list(ways), _Words(list(ways.values()))


class Sounds:
    """An edit distance, in which two phones differ by 1 on average.

    A network tells two phones apart by the difference of their rows in its last layer, so that is
    their distance.
    """

    def __init__(self, between_phones: NDArray[np.float32]) -> None:
        self.between_phones = between_phones
        self.nearest_common = cache(self._nearest_common)

    @classmethod
    def of(cls, model: Model) -> "Sounds":
        layers = [content for tag, content in model.sections if tag == table_format.NETWORK]
        if not layers or model.is_classic:
            return cls(1 - np.eye(len(PHONES), dtype=np.float32))
        if model.units.distances:
            return cls(np.array(model.units.distances, np.float32))
        if layers[-1] not in _known:
            network, units = read_network(model.sections), english_units(model.units)
            rows = network.codebook[network.last.indices] * network.last.scales[:, None].astype("f")
            halves = np.hstack([rows[own].mean(axis=1) for own in (units.first, units.second)])
            squares = ((halves[:, None] - halves) ** 2).sum(axis=2)
            _known[layers[-1]] = cls((squares / (np.median(squares) or 1)).round(3))
        return _known[layers[-1]]

    def distances(self, phones: Phones, others: Sequence[Phones]) -> list[float]:
        return self._distances(phones, _Words(others)).tolist() if others else []

    def _nearest_common(self, phones: Phones, count: int = 12) -> list[tuple[float, str]]:
        words, ways = _common()
        distances = self._distances(phones, ways)
        return [(float(distances[n]), words[n]) for n in distances.argsort(kind="stable")[:count]]

    def _distances(self, phones: Phones, others: _Words) -> NDArray[np.float32]:
        gaps = _GAP * np.arange(len(others.phones) + 1, dtype=np.float32)[:, None]
        row = gaps.repeat(len(others.lengths), axis=1)
        for phone in phones:
            replaced = row[:-1] + self.between_phones[_NUMBERS[phone]][others.phones]
            row = row + _GAP
            row[1:] = np.minimum(row[1:], replaced)
            row = np.minimum.accumulate(row - gaps) + gaps
        return np.asarray(row[others.lengths, np.arange(len(others.lengths))].round(3))
