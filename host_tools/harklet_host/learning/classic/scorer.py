"""The classic scorer's numbers, and their form in a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harklet.kernels.classic import CEPSTRA, ENTRIES
from harklet.table import table_format
from harklet.table.graph_format import NAT
from harklet_host.learning.classic.cepstra import Basis
from harklet_host.learning.classic.codebooks import Codebooks
from harklet_host.learning.classic.hmm import Reals
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_frontend import frontend_sections
from harklet_host.model.units import Units

# The first senones are kinds of silence and noise, and the next are speech that is no word.
SILENCES = 8
BACKGROUND = range(SILENCES, SILENCES + 10)

_MAX_COST = 15

Vocabulary = dict[str, range]  # each word's senones, two for each of its phones


@dataclass(frozen=True)
class Classic:
    """A senone's score is the sum over the streams of `scores[stream, entry, senone]`, in nats.

    `counts` are the steps of recorded sound that each senone was learned from.
    """

    basis: Basis
    codebooks: Codebooks
    scores: Reals
    counts: Reals
    vocabulary: Vocabulary

    def to_model(self, calibration: dict[str, Any]) -> Model:
        info = {"scorer": "classic", "step_ms": 30, "senones": len(self.counts)}
        sections = frontend_sections() + [
            (table_format.CLASSIC, section) for section in self._sections()
        ]
        return Model({**info, "calibration": calibration}, sections, self._units())

    @classmethod
    def from_model(cls, model: Model) -> "Classic":
        basis, extras, *streams = (
            np.frombuffer(content, np.uint8)
            for tag, content in model.sections
            if tag == table_format.CLASSIC
        )
        biases, counts = extras[1:].reshape(2, -1).astype(np.float64)
        rows = np.array(streams)[:, 2 * ENTRIES :].reshape(len(streams), ENTRIES, -1)
        costs = np.stack([rows & 15, rows >> 4], axis=3).reshape(len(streams), ENTRIES, -1)
        first = dict(zip(model.units.phones, model.units.first[:, 0].tolist(), strict=True))
        return cls(
            (basis.view("<u2") ^ 0x8000).view(np.int16).reshape(CEPSTRA, -1),
            np.array(streams)[:, : 2 * ENTRIES].reshape(-1, ENTRIES, 2),
            (costs + biases / len(streams)) / -NAT,
            counts,
            {
                word: range(first[phones[0]], first[phones[-1]] + 2)
                for word, (phones,) in (model.units.lexicon or {}).items()
            },
        )

    def without(self, words: set[str]) -> "Classic":
        """As if those words had never been taught."""
        kept = {word: span for word, span in self.vocabulary.items() if word not in words}
        senones = [*range(BACKGROUND.stop), *(senone for span in kept.values() for senone in span)]
        vocabulary = lay_out({word: len(span) // 2 for word, span in kept.items()})
        scores, counts = self.scores[:, :, senones], self.counts[senones]
        return Classic(self.basis, self.codebooks, scores, counts, vocabulary)

    def _sections(self) -> list[bytes]:
        best = self.scores.max(axis=1, keepdims=True)
        exact = np.minimum((best - self.scores) * NAT, _MAX_COST)
        costs = np.rint(exact).astype(np.uint8)
        biases = -NAT * best.sum(axis=(0, 1))
        extras = np.concatenate([[SILENCES], biases - biases.min(), self.counts])
        rows = costs[:, :, ::2] | costs[:, :, 1::2] << 4
        return [
            (self.basis.astype(np.int32) + 0x8000).astype("<u2").tobytes(),
            np.rint(np.minimum(extras, 255)).astype(np.uint8).tobytes(),
            *(
                book.tobytes() + row.tobytes()
                for book, row in zip(self.codebooks, rows, strict=True)
            ),
        ]

    def _units(self) -> Units:
        """Each phone is named by its first senone, and sounds the same in any context."""
        firsts = np.array([0, *range(BACKGROUND.stop, len(self.counts), 2)], np.uint16)
        first = np.repeat(firsts[:, None], len(firsts), axis=1)
        lexicon = {word: [tuple(map(str, span[::2]))] for word, span in self.vocabulary.items()}
        return Units(tuple(map(str, firsts)), first, first + (first > 0), lexicon)


def lay_out(phones: dict[str, int]) -> Vocabulary:
    """Senones for words of that many phones each."""
    vocabulary, start = {}, BACKGROUND.stop
    for word, count in phones.items():
        vocabulary[word] = range(start, start + 2 * count)
        start += 2 * count
    return vocabulary
