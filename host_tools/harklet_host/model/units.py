"""State tying: which senone (tied HMM state) scores each half of each phone, in each context."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Units:
    """Phone 0 is silence, a single state whose senone is 0. Every other phone has two states.

    `first[phone, before]` and `second[phone, after]` are their senones; the second may be
    skipped. A model of a user's own words brings a `lexicon` over phones of its own, and knows
    no other word; for the rest it is None, and `learned` may replace some pronunciations.
    """

    phones: tuple[str, ...]
    first: NDArray[np.uint16]
    second: NDArray[np.uint16]
    lexicon: dict[str, list[tuple[str, ...]]] | None = None
    learned: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
