"""The subroutines for what may stand before, between and after words: silence and fillers."""

from collections.abc import Mapping

from harklet import nodes

from .sounds import SILENCE, Branch, Sounds
from .store import Link, NodeStore

Fillers = Mapping[tuple[int, ...], int]  # phones: cost


class Pauses:
    """Each method gives a link to a CALL that goes on to `links`, or none if it cannot be taken."""

    def __init__(self, store: NodeStore, sounds: Sounds, fillers: Fillers, label: int) -> None:
        self._store = store
        self._sounds = sounds
        self._fillers = fillers
        self._label = label
        self._return = (store.add(nodes.RETURN, 0, []), 0)

    def between(self, links: list[Link]) -> list[Link]:
        """(silence | filler)+"""

        def pause() -> list[Link]:
            spoken = self._store.junction(self._filler([(entry, 0), self._return]))
            return [self._silence([(spoken, 0), self._return]), (spoken, 0)]

        entry = self._store.promise((self, "between"), pause)
        return self._call(entry, links)

    def before(self, links: list[Link]) -> list[Link]:
        """(filler [silence])+"""

        def hesitation() -> list[Link]:
            again = [(entry, 0), self._return]
            return self._filler([self._silence(again), *again])

        if not self._fillers:
            return []
        entry = self._store.promise((self, "before"), hesitation)
        return self._call(entry, links)

    def after(self, links: list[Link]) -> list[Link]:
        """([silence] filler)+"""

        def afterthought() -> list[Link]:
            spoken = self._store.junction(self._filler([(entry, 0), self._return]))
            return [self._silence([(spoken, 0)]), (spoken, 0)]

        if not self._fillers:
            return []
        entry = self._store.promise((self, "after"), afterthought)
        return self._call(entry, links)

    def _call(self, entry: int, links: list[Link]) -> list[Link]:
        return [(self._store.add(nodes.CALL, entry, links), 0)] if links else []

    def _silence(self, links: list[Link]) -> Link:
        return self._store.add(nodes.SOUND, nodes.SILENCE, links), 0

    def _filler(self, links: list[Link]) -> list[Link]:
        branches = []
        for phones, cost in self._fillers.items():
            rest = self._sounds.leave(phones[-1], SILENCE, links)
            branches.append(Branch(phones, self._store.add(nodes.WORD, self._label, rest), cost))
        return self._sounds.enter(SILENCE, self._sounds.tree(branches))
