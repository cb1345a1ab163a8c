"""What training and adapting both descend: cross-entropy, mixed with boosted lattice-free MMI."""

import numpy as np
from numpy.typing import NDArray

from harklet_host.learning import sequence
from harklet_host.learning.alignment import senone_map
from harklet_host.learning.lanes import LANES
from harklet_host.learning.sequence import Floats
from harklet_host.model.units import Units

States = NDArray[np.uint16]

_BOOST = np.float32(1)  # nats a step, by which the true phones must beat their rivals


class Objective:
    """The rivals follow the phones' bigram in `alignments`, so that is not what gets learned."""

    def __init__(self, units: Units, alignments: list[States], longest_chunk: int) -> None:
        self._phones = len(units.phones)
        self._senone_of = senone_map(units)
        self._joins, self._chances = sequence.phone_bigram(alignments, units)
        self._room = np.empty((longest_chunk + 1, len(self._joins), 2, LANES), np.float32)

    def slope(
        self,
        chances: Floats,
        likelihoods: Floats,
        states: States,
        speeds: NDArray[np.float64],
        sequence_share: float,
    ) -> tuple[Floats, Floats]:
        """The loss's slope at the logits, and the true phones' occupancy.

        All are (chunks, steps, senones), with a multiple of LANES chunks. It uses up the
        `chances` and `likelihoods`. A chunk's `states` pass at its speed.
        """
        true = sequence.true_occupancy(likelihoods, states, speeds, self._senone_of, self._phones)
        with np.errstate(all="ignore"):
            if sequence_share:
                likelihoods *= np.exp(true * -_BOOST)
                rivals = self._joins, self._chances, self._room
                sequence.mix_in_rivals(chances, likelihoods, sequence_share, *rivals)
            chances *= true.sum(-1, keepdims=True)
            chances -= true
            # A chunk whose labels are beyond belief overflows the sums, and is left out.
            broken = ~(np.maximum(chances.max((1, 2)), true.max((1, 2))) < 1.01)
        chances[broken] = true[broken] = 0
        return chances, true
