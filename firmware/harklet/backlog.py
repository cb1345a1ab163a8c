"""Bounds the news that waits for a program, where hearing goes on without it."""

from .portable import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_NEWS = const(16)
_GIVING_WAY = ("status", "rejected", "command")  # in this order, and the oldest first


def trim(news: "list[tuple[str, Any]]") -> None:
    """An "overflow" goes first, with the number of commands that gave way."""
    if len(news) <= _MOST_NEWS:
        return
    lost = news.pop(0)[1] if news[0][0] == "overflow" else 0
    while len(news) > _MOST_NEWS:
        names = [entry[0] for entry in news]
        places = [names.index(name) for name in _GIVING_WAY if name in names]
        lost += news.pop(places[0] if places else 0)[0] == "command"
    if lost:
        news.insert(0, ("overflow", lost))
