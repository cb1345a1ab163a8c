"""Grows the decision tree of one letter, and packs it as `english_format` describes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from harklet.lists.english_format import ALWAYS, MAX_ANSWER, OUTPUTS, VALUES

Bytes = NDArray[np.uint8]

_QUESTIONS = ALWAYS * VALUES
_OFFSETS = np.arange(ALWAYS) * VALUES


@dataclass
class DecisionList:
    """The first question that holds decides. A question is its feature * VALUES + its value."""

    default: int
    cases: list[tuple[int, "DecisionList"]] = field(default_factory=list)

    @property
    def size(self) -> int:
        """In questions. A list with no cases takes no room: its parent holds its answer."""
        return sum(1 + answer.size for _, answer in self.cases) + bool(self.cases)


def grow(features: Bytes, outputs: Bytes) -> tuple[DecisionList, int]:
    """By information gain. Also gives its errors on these samples, which are rows of `features`.

    An error needs a correction, which is as large as a question. So the tree is pruned to the
    least sum of both (minimum description length).
    """
    steps = []  # a question, its subtree and that one's errors; and the errors of stopping before
    while True:
        counts = np.bincount(outputs)
        default, errors = int(counts.argmax()), len(outputs) - int(counts.max())
        question = _best_question(features, outputs) if errors > 1 else None
        if question is None:
            break
        holds = features[:, question // VALUES] == question % VALUES
        steps.append((question, *grow(features[holds], outputs[holds]), default, errors))
        features, outputs = features[~holds], outputs[~holds]
    tree, size = DecisionList(default), 0
    for question, answer, its_errors, default, errors_alone in reversed(steps):
        size = max(size, 1) + 1 + answer.size
        errors += its_errors
        tree.cases.insert(0, (question, answer))
        if errors_alone < size + errors:
            tree, size, errors = DecisionList(default), 0, errors_alone
    return tree, errors


def _best_question(features: Bytes, outputs: Bytes) -> int | None:
    classes, numbers = np.unique(outputs, return_inverse=True)
    cells = (features[:, :ALWAYS] + _OFFSETS) * len(classes) + numbers[:, None]
    yes = np.bincount(cells.ravel(), minlength=_QUESTIONS * len(classes)).reshape(_QUESTIONS, -1)
    totals = yes.sum(axis=1)
    splitting = np.flatnonzero((totals > 0) & (totals < len(outputs)))
    if not len(splitting):
        return None
    yes = yes[splitting]
    return int(splitting[(_entropy(yes) + _entropy(np.bincount(numbers) - yes)).argmin()])


def _entropy(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of all the samples that each row counts."""
    totals = counts.sum(axis=1)
    nats = totals * np.log(totals) - (counts * np.log(np.maximum(counts, 1))).sum(axis=1)
    rounded: NDArray[np.float64] = np.round(nats, 6)  # so that ties fall alike on every machine
    return rounded


def pack(tree: DecisionList, first: int = 0) -> bytes:
    """Depth first, so that one read holds the whole of a small subtree. `first` is its index."""
    own, below = b"", b""
    for question, answer in [*tree.cases, (ALWAYS * VALUES, DecisionList(tree.default))]:
        number = answer.default
        if answer.cases:
            index = first + len(tree.cases) + 1 + len(below) // 3
            number, below = OUTPUTS + index, below + pack(answer, index)
        assert number <= MAX_ANSWER
        feature, value = divmod(question, VALUES)
        own += (value << 18 | number >> 12 << 16 | feature << 12 | number & 0xFFF).to_bytes(3)
    return own + below
