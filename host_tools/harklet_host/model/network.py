"""The network scorer in integers: what training hands to the table's writer.

Each step, with `>>` rounding down, and every stream zero before the first step:

    stream[0] = clamp16(first(features))                        features are -127..127
    for each block n:
        update = block.dense(block.filter(stream[n]))
        stream[n + 1] = clamp16(stream[n] as it was `block.delay` steps ago + update)
    narrow = clamp(narrowing.dense(narrowing.filter(stream[-1])), -127, 127)
    scores = clamp16(last(narrow))                              in 1/8 nat, priors taken out

The scores describe the step that came `sum of the delays` steps ago.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TAPS = 5
MAX_HALVINGS = 7
MAX_ACTIVATION = 127
CODEBOOK_SIZE = 16
MAX_CODE = 31
PRIOR_WEIGHT = 0.7  # of the log priors that are taken out
SILENCE_BONUS = -0.2  # nats. With more, soft words are heard as pauses in a room
SCORE_WEIGHT = 0.75  # on the logits, so that one odd sound does not throw a path out of the beam


@dataclass(frozen=True)
class Dense:
    """`((codebook[indices] @ inputs) * scales >> shift) + biases`. Rows are a multiple of 16."""

    indices: NDArray[np.uint8]  # (rows, inputs)
    scales: NDArray[np.uint8]
    biases: NDArray[np.int16]
    shift: int


@dataclass(frozen=True)
class Filter:
    """`clamp((sum of taps * inputs >> shifts) + biases, 0, MAX_ACTIVATION)`.

    The inputs are a leaky integrator (the memory), then the stream's last TAPS - 1 steps. Each step
    the memory gains `(the step before those - memory) / 2**halvings`, with halves rounded up.
    """

    taps: NDArray[np.int8]  # (TAPS, channels), the memory's first, then the oldest step's
    halvings: NDArray[np.uint8]  # at most MAX_HALVINGS
    shifts: NDArray[np.uint8]
    biases: NDArray[np.int16]


@dataclass(frozen=True)
class Block:
    filter: Filter
    dense: Dense
    delay: int = 0  # less than TAPS - 2


@dataclass(frozen=True)
class Network:
    codebook: NDArray[np.int8]  # CODEBOOK_SIZE entries, each at most MAX_CODE in size
    first: Dense
    blocks: list[Block]
    narrowing: Block
    last: Dense

    @property
    def delay(self) -> int:
        return sum(block.delay for block in self.blocks)
