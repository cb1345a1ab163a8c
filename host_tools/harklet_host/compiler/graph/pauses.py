"""The subroutines for what may stand before, between and after words: silence and fillers."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from harklet.table import graph_format
from harklet_host.compiler.graph.store import Link, NodeStore
from harklet_host.compiler.graph.trees import Branch, Sounds, edge, prefix_tree


class Filler(NamedTuple):
    phones: Sounds
    label: int
    cost: int


class Pauses:
    """Each method gives a link that goes on to `links`, or none if it cannot be taken."""

    def __init__(self, store: NodeStore, fillers: Sequence[Filler]) -> None:
        self._store = store
        self._fillers = fillers
        self._return = (store.add(graph_format.RETURN, 0, []), 0)
        self._spoken = cache(self._into_fillers)

    def between(self, links: list[Link]) -> list[Link]:
        """(silence | filler)+"""
        return self._call(self._pause(may_end=True), links)

    def within(self, words: list[Link]) -> list[Link]:
        """To `words`, at once or after `between`. It takes fewer cells than a CALL."""
        if not words:
            return []
        pause = self._store.add(graph_format.PAUSE, graph_format.SILENCE, self._pause(may_end=True))
        return [(self._store.junction([*words, (pause, 0)]), 0)]

    def before(self, links: list[Link]) -> list[Link]:
        """filler (silence | filler)*, which is `between` entered at its fillers."""
        return self._call(self._spoken(True), links) if self._fillers else []

    def after(self, links: list[Link]) -> list[Link]:
        """([silence] filler)+"""
        return self._call(self._pause(may_end=False), links) if self._fillers else []

    def _call(self, entry: list[Link], links: list[Link]) -> list[Link]:
        if not links:
            return []
        return [(self._store.add(graph_format.CALL, self._store.junction(entry), links), 0)]

    def _pause(self, may_end: bool) -> list[Link]:
        """Into silence or a filler. `may_end` is whether the subroutine may return from silence."""
        spoken = self._spoken(may_end)
        onward = [self._return, *spoken] if may_end else spoken
        return [(self._store.add(graph_format.SOUND, graph_format.SILENCE, onward), 0), *spoken]

    def _into_fillers(self, may_end: bool) -> list[Link]:
        """Each leads on to more of the pause, or to the return."""
        onward = self._store.deferred(
            (self, may_end), lambda: [*self._pause(may_end), self._return]
        )
        rest = edge(self._store, graph_format.SILENCE, [(onward, 0)])
        branches = [
            Branch(phones, self._store.add(graph_format.WORD, label, rest), cost)
            for phones, label, cost in self._fillers
        ]
        return prefix_tree(self._store, branches)
