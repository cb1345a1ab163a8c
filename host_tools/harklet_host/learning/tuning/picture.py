"""An estimate, drawn: a pair of bars for each intent and slot, beside the commonest confusions."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harklet_host.learning.tuning.estimate import PLACES, Estimate

_MOST_ROWS, _MOST_CONFUSIONS, _LONGEST_LABEL = 40, 15, 44


def draw_estimate(estimate: Estimate) -> Figure:
    """Of a long grammar, the rows that do worst."""
    whole, *rows = estimate.rows()
    worst = sorted(rows, key=lambda row: sum(map(row[1].percent, PLACES)))[:_MOST_ROWS]
    rows = [whole, *(row for row in rows if row in worst)]
    confusions = estimate.confusions[:_MOST_CONFUSIONS]
    height = 1.6 + 0.3 * max(len(rows), len(confusions))
    figure = Figure(figsize=(11, height), dpi=120, layout="constrained")
    figure.suptitle("An estimate, from spliced speech")
    right, wrong = figure.subplots(1, 2)
    for offset, place in zip((-0.2, 0.2), PLACES, strict=True):
        percents = [tally.percent(place) for _, tally in rows]
        right.barh(np.arange(len(rows)) + offset, percents, 0.4, label=place)
    right.set(xlim=(0, 100), xlabel="right, %")
    figure.legend(loc="outside lower left", ncols=2)
    wrong.barh(range(len(confusions)), [times for *_, times in confusions], color="grey")
    wrong.set_xlabel("times confused")
    wrong.xaxis.set_major_locator(MaxNLocator(integer=True))
    labels = [name for name, _ in rows], [f"{said} → {heard}" for said, heard, _ in confusions]
    for axes, names in zip((right, wrong), labels, strict=True):
        short = [name.strip()[:_LONGEST_LABEL] for name in names]
        axes.set_yticks(range(len(names)), short, parse_math=False)
        axes.invert_yaxis()
    return figure
