"""Added to the firmware's `stream` module where a test gives sentences as text.

The host's `typed_speech` writes the senone of each step of the tape, or -1 for real sound.
"""

# mypy: ignore-errors
# ruff: noqa: F821


def _hear_typed(stream, steps_ago, hear=Stream._hear):
    scorer = stream._scorer
    score = scorer.step

    def score_typed(work):
        score(work)
        step = stream._days * 2_880_000 + stream._steps - steps_ago - scorer.delay - 1
        with open(__file__.rsplit("/", 1)[0] + "/typed.bin", "rb") as track:
            track.seek(2 * step % track.seek(0, 2))
            low, high = track.read(2)
        if high != 255:
            senone, costs = low | high << 8, scorer.costs
            costs[:] = bytes((90 if senone else 40,)) * len(costs)  # in 1/8 nat
            costs[senone] = 0

    scorer.step = score_typed
    try:
        hear(stream, steps_ago)
    finally:
        del scorer.step


Stream._hear = _hear_typed
