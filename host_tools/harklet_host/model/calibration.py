"""The parts of a calibration that are set and not fitted, and the upgrade of an older one."""

from collections.abc import Mapping, Sequence
from typing import Any

from harklet.decision.result import MARGIN_SCALE, WIDEST_MARGIN
from harklet.decision.verifier import ODDS_UNIT
from harklet.kernels import evidence

WEIGHT_SCALE = ODDS_UNIT << evidence.WEIGHT_SHIFT  # of a weighted sum, for a nat of odds
BIAS_SCALE = WEIGHT_SCALE // 64  # the measure ONE is 64


def row(weights: Mapping[int, int]) -> list[int]:
    """Zero for the measures that are not named."""
    return [weights.get(measure, 0) for measure in range(evidence.COUNT)]


# Two readings that fit equally have even odds.
OTHER_READING = row(
    {
        evidence.ONE: BIAS_SCALE * WIDEST_MARGIN // MARGIN_SCALE,
        evidence.CLOSENESS: -WEIGHT_SCALE // MARGIN_SCALE,
    }
)
# For a model whose trials did not measure these.
USUAL = {
    evidence.WORD_BEFORE: -2500,
    evidence.NO_SPEECH: -4000,
    evidence.UNDER_SPEAKER: -12000,
    evidence.AHEAD: -300,
    evidence.CHATTER: -600,
    evidence.SHORTER: -220,
}
NOT_FOR_WAKE = evidence.UNDER_SPEAKER, evidence.AHEAD, evidence.CHATTER, evidence.SHORTER
USUAL_WORDS = [12000, -100, 250]


def packed(kinds: Sequence[Sequence[Sequence[int]]]) -> list[list[list[int]]]:
    """Each kind's rows, after the one for another reading. A board needs no last zeros."""

    def short(weights: Sequence[int]) -> list[int]:
        return list(weights[: max(n for n, weight in enumerate(weights) if weight or not n) + 1])

    return [[short(own) for own in (OTHER_READING, *rows)] for rows in kinds]


def upgraded(calibration: dict[str, Any]) -> dict[str, Any]:
    """Those of version 5 left the last measures to fixed rules, and took the least of the rows."""
    if "words" in calibration:
        return calibration
    kinds = []
    for number, rows in enumerate(calibration["weights"]):
        added = {n: own for n, own in USUAL.items() if number < 2 or n not in NOT_FOR_WAKE}
        kinds.append([row(dict(enumerate(own)) | added) for own in rows])
        for own in kinds[-1]:
            own[evidence.ONE] += BIAS_SCALE // 2 * (len(rows) > 1)
    return calibration | {"weights": packed(kinds), "words": USUAL_WORDS}
