"""Moves what a calibrated model accepts, as for one grammar, without fitting it again."""

import math
from dataclasses import replace

from harklet.command import Command
from harklet.decision.verifier import ODDS_UNIT
from harklet.kernels import evidence
from harklet_host.model.acoustic import Model

_BIAS_OF_A_NAT = (ODDS_UNIT << evidence.WEIGHT_SHIFT) // 64  # the measure ONE is 64


def log_odds_of(command: Command) -> float:
    """In nats, of a command or a rejection. An ordinary intent needs 0."""
    chance = min(max(command.confidence, 0.002), 0.998)
    return math.log(chance / (1 - chance))


def shifted(model: Model, command: float = 0, keyword: float = 0, wake: float = 0) -> Model:
    """Each kind of sentence gains that many nats of log odds, so its confidence moves too."""
    calibration = model.info["calibration"]
    weights = [
        [[bias + round(nats * _BIAS_OF_A_NAT), *rest] for bias, *rest in rows]
        for rows, nats in zip(calibration["weights"], (command, keyword, wake), strict=True)
    ]
    return replace(model, info=model.info | {"calibration": calibration | {"weights": weights}})
