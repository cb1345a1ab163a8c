"""The best readings of a sentence, by A* search back through its records.

Each record keeps the best path into it and one runner-up, with the margin by which that lost.
So the cost still to come from any record is exactly zero, and A* never takes a wrong turn.
"""

from heapq import heappop, heappush

from ..kernels.search import BEGUN, LABEL, MARGIN, NO_RUNNER_UP, RUNNER_UP
from .viterbi import Search


def readings(
    search: Search, end: int, tail: int, most: int, widest: int
) -> list[tuple[int, list[int]]]:
    """Up to `most` of (margin in quarter nats, records from BEGUN to the END), best first.

    `end` is the best reading's END record, and `tail` the token that it led to, or 0.
    """
    queue: list[tuple[int, int, int, list[int]]] = [(0, 0, end, [])]
    found: list[tuple[int, list[int]]] = []
    queued = 0

    def branch(entry: int, margin: int, later: list[int]) -> None:
        nonlocal queued
        lost_by = search.work[entry + MARGIN]
        runner_up = search.follow(entry, RUNNER_UP)
        if runner_up and lost_by < NO_RUNNER_UP and margin + lost_by <= widest:
            queued += 1
            heappush(queue, (margin + lost_by, queued, runner_up, list(later)))

    if tail:
        branch(tail, 0, [])
    while queue and len(found) < most:
        margin, _, record, path = heappop(queue)
        while True:
            path.append(record)
            if search.get(record, LABEL) == BEGUN:
                break
            branch(record, margin, path)
            record = search.follow(record)
        path.reverse()
        found.append((margin, path))
    return found
