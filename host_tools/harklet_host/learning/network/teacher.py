"""Distillation: the loss is the cross-entropy to another network's posteriors."""

import numpy as np

from harklet_host.learning.arrays import Floats
from harklet_host.learning.cores import in_threads
from harklet_host.learning.network.floating import FloatNetwork
from harklet_host.learning.network.objective import softmax
from harklet_host.learning.network.passes import Passes


class Teacher:
    """It is `network` as that now is, however it is changed later."""

    def __init__(self, network: FloatNetwork) -> None:
        self._weights = {key: values.copy() for key, values in network.weights().items()}
        self._ceilings, self._passes = network.ceilings.copy(), Passes(network.delays)

    def descend(self, logits: Floats, features: Floats) -> float:
        """As `Objective.descend`."""
        wanted = self._passes.forward(self._weights, self._ceilings, features)

        def descend(chunk: int) -> float:
            own, taught = logits[chunk], wanted[chunk]
            softmax(own)
            softmax(taught)
            entropy = -np.vdot(taught[-1], np.log(own[-1]))  # one step tells enough
            own -= taught
            return float(entropy)

        return float(np.mean(list(in_threads(descend, range(len(logits))))))
