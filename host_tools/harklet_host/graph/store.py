"""The nodes of a graph while it is built. Equal nodes are made only once."""

from collections.abc import Callable, Hashable, Iterable

from harklet import nodes

from ..errors import HarkletError

Link = tuple[int, int]  # target node, cost in 1/NAT of a nat


class GraphTooLarge(HarkletError):
    """The graph passes a limit of its format, whatever the board."""


def too_many_cells() -> GraphTooLarge:
    return GraphTooLarge(
        f"the graph needs more than {4 * nodes.MAX_CELLS:,} bytes, which is the limit on any board"
    )


def to_cost(nats: float) -> int:
    return round(min(max(nats * nodes.NAT, 0), nodes.MAX_ARC_COST))


class NodeStore:
    """A node is an index into `kinds`, `values` and `links`. A CALL's value is such an index."""

    def __init__(self) -> None:
        self.kinds: list[int] = []
        self.values: list[int] = []
        self.links: list[tuple[Link, ...]] = []
        self._known: dict[Hashable, int] = {}
        self._promised: list[tuple[int, Callable[[], Iterable[Link]]]] = []
        self._least_cells = 0

    def add(self, kind: int, value: int, links: Iterable[Link]) -> int:
        key = (kind, value, tuple(links))
        if key not in self._known:
            self._known[key] = len(self.kinds)
            self._append(*key)
        return self._known[key]

    def chain(self, kind: int, value: int, target: int) -> int:
        return self.add(kind, value, [(target, 0)])

    def junction(self, links: Iterable[Link]) -> int:
        return self.add(nodes.JUNCTION, 0, links)

    def promise(self, name: Hashable, links: Callable[[], Iterable[Link]]) -> int:
        """The junction of that name. Its links are made later, so it may be part of a loop."""
        if name not in self._known:
            self._known[name] = len(self.kinds)
            self._promised.append((len(self.kinds), links))
            self._append(nodes.JUNCTION, 0, ())
        return self._known[name]

    def keep_promises(self) -> None:
        while self._promised:
            node, links = self._promised.pop()
            self.links[node] = tuple(links())

    def reachable(self, roots: Iterable[int]) -> list[int]:
        """Each node comes after those that it leads to, except around a loop."""
        order = []
        seen = set()
        stack = [(root, False) for root in roots]
        while stack:
            node, finished = stack.pop()
            if finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack.extend((target, False) for target, _ in self.links[node])
                if self.kinds[node] == nodes.CALL:
                    stack.append((self.values[node], False))
        return order

    def _append(self, kind: int, value: int, links: tuple[Link, ...]) -> None:
        self._least_cells += kind != nodes.JUNCTION
        if self._least_cells > nodes.MAX_CELLS:
            raise too_many_cells()
        self.kinds.append(kind)
        self.values.append(value)
        self.links.append(links)
