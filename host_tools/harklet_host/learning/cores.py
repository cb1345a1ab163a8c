"""Spreads work over the processor's cores. No result depends on how many there are."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import joblib
import scipy.linalg  # noqa: F401  (numba multiplies with its BLAS, which must be loaded to be limited)
from threadpoolctl import threadpool_limits

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_MOST_WORKERS = 4  # more would only wait for each other, and each takes memory
_AHEAD = 8


@cache
def workers() -> int:
    return min(int(joblib.cpu_count()), _MOST_WORKERS)


@cache
def _threads() -> ThreadPoolExecutor:
    threadpool_limits(1)  # the products are too small to share, and BLAS's own threads would spin
    return ThreadPoolExecutor(workers())


def in_threads(work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    """`map`, for work that is mostly compiled code. It must not itself use these threads."""
    threads = _threads()
    if workers() == 1:
        yield from map(work, items)
        return
    waiting: deque[Future[_Out]] = deque()
    for item in items:
        waiting.append(threads.submit(work, item))
        if len(waiting) > _AHEAD:
            yield waiting.popleft().result()
    yield from (each.result() for each in waiting)


def in_processes(work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    """`map`, for work that is mostly Python."""
    pool = joblib.Parallel(workers(), return_as="generator", max_nbytes=None)
    yield from pool(map(joblib.delayed(work), items))


def ahead(items: Iterator[_Out], count: int) -> Iterator[_Out]:
    """That many of the items, made by another thread while the earlier ones are in use."""
    with ThreadPoolExecutor(1) as thread:
        waiting = deque(thread.submit(next, items) for _ in range(min(_AHEAD, count)))
        for number in range(count):
            if number + _AHEAD < count:
                waiting.append(thread.submit(next, items))
            yield waiting.popleft().result()
