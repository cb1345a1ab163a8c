"""The detection error trade-off: misses against false accepts, as the threshold moves."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import duration


class Point(NamedTuple):
    """`false_accepts` counts the commands that nobody said, wrong ones included."""

    false_accepts: int
    missed_percent: float


def tradeoff(outcomes: Sequence[Outcome]) -> tuple[list[Point], Point]:
    """The points from accepting nothing to accepting everything, and the recogniser's own."""
    labelled = [outcome for outcome in outcomes if outcome.entry.labelled]
    spoken = max(sum(outcome.entry.intent is not None for outcome in labelled), 1)

    def points(with_rejected: bool) -> list[Point]:
        candidates = [
            (command.confidence, number, outcome.matches(command))
            for number, outcome in enumerate(labelled)
            for command in outcome.answers(outcome.commands + outcome.rejected * with_rejected)
        ]
        found: set[int] = set()
        by_confidence = {2.0: Point(0, 100.0)}
        for count, (confidence, number, right) in enumerate(sorted(candidates, reverse=True), 1):
            if right:
                found.add(number)
            by_confidence[confidence] = Point(count - len(found), 100 - 100 * len(found) / spoken)
        return list(by_confidence.values())

    return points(with_rejected=True), points(with_rejected=False)[-1]


def draw_tradeoff(outcomes: Sequence[Outcome], setting: str) -> Figure:
    """`setting` names the marked point."""
    curve, own = tradeoff(outcomes)
    seconds = sum(outcome.seconds for outcome in outcomes if outcome.entry.labelled)
    figure = Figure(figsize=(6.4, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.step(*zip(*curve, strict=True), where="post", label="by confidence", clip_on=False)
    axes.plot(*own, "o", color="crimson", label=setting, clip_on=False)
    axes.set_xlabel(f"false accepts in {duration(seconds)}")
    axes.set_ylabel("commands missed, %")
    axes.set_xlim(0, max(curve[-1].false_accepts, 1))
    axes.set_ylim(0, 100)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
