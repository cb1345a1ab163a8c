"""One more row of the verifier's weights, against a word that only resembles the user's own.

Such a word fits some English senones better than the own ones, so its costs tell it. The shipped
rows, made stricter, would refuse as many, but would also refuse far more true words in a room.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harklet.command import Command
from harklet.kernels import evidence
from harklet_host.model.acoustic import Model
from harklet_host.model.calibration import BIAS_SCALE, row

_WEIGHTS = {
    evidence.STEP_COST: -520,
    evidence.PHONE_COST: -190,
    evidence.ENTROPY: -250,
    evidence.VOICE: -250,  # a room lowers this as it raises the entropy, so the two cancel
    evidence.FEW_PHONES: -720,
    evidence.PHONES: 1700,  # a long sentence, as of English words, is left to the other rows
    evidence.TRAIL: -800,
}
_BIASES = 6.2, 7.0  # nats: the least and most that a few takes may choose
_PASSING = 0.08  # the share of made-up words that may pass
_MISSED = 0.1  # but no more than this share of true ones is missed for that


def with_own_row(model: Model, true: Sequence[Command], false: Sequence[Command | None]) -> Model:
    """`false` has None for a made-up word that `model` already refuses."""
    weights = np.array(row(_WEIGHTS))

    def bias_needed(command: Command | None) -> float:
        return -float(weights @ command.evidence) / BIAS_SCALE / 64 if command else _BIASES[1]

    bias = max(
        np.quantile([*map(bias_needed, false)] or [0], _PASSING),
        np.quantile([*map(bias_needed, true)] or [0], 1 - _MISSED),
    )
    between_pauses = _WEIGHTS | {evidence.ONE: round(np.clip(bias, *_BIASES) * BIAS_SCALE)}
    anywhere = between_pauses | {evidence.TRAIL: 0}
    calibration = model.info["calibration"]
    kinds = zip(calibration["weights"], (between_pauses, anywhere, anywhere), strict=True)
    added = [[*rows, row(own)[: max(own) + 1]] for rows, own in kinds]
    return replace(model, info=model.info | {"calibration": calibration | {"weights": added}})
