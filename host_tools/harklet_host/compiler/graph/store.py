"""The nodes of a graph while it is built. Equal nodes are made once (hash consing)."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from harklet.table import graph_format
from harklet_host.errors import HarkletError

Link = tuple[int, int]  # target node, cost in 1/NAT of a nat

# Order decides only between equal paths, and those into different HMM states are never equal.
# So a link to one of these kinds may stand anywhere among its node's links.
EMITTING = (graph_format.SOUND, graph_format.PHONE, graph_format.PAIR)
CALLING = (graph_format.CALL, graph_format.RULE)  # their values are nodes
MOST_CELLS = graph_format.MAX_CELLS - graph_format.SECOND_ARC  # so any node can be a second arc's


class GraphTooLarge(HarkletError):
    """The graph passes a limit of its format, whatever the board."""


def too_many_cells() -> GraphTooLarge:
    return GraphTooLarge(
        f"the graph needs more than {4 * MOST_CELLS:,} bytes, which is the limit on any board"
    )


def to_cost(nats: float) -> int:
    return round(min(max(nats * graph_format.NAT, 0), graph_format.MAX_ARC_COST))


def push_cost(links: Sequence[Link]) -> tuple[list[Link], int]:
    """The links less the cost that they all have, and that cost, to be paid before them."""
    least = min(cost for _, cost in links)
    return [(target, cost - least) for target, cost in links], least


def cheapest_links(links: Iterable[Link]) -> tuple[Link, ...]:
    """One for each target, at a cost that an arc can hold."""
    costs: dict[int, int] = {}
    for target, cost in links:
        costs[target] = min(cost, costs.get(target, graph_format.MAX_ARC_COST))
    return tuple(costs.items())


class NodeStore:
    """A node is an index into `kinds`, `values` and `links`. A call's value is such an index."""

    def __init__(self) -> None:
        self.kinds: list[int] = []
        self.values: list[int] = []
        self.links: list[tuple[Link, ...]] = []
        self._known: dict[Hashable, int] = {}
        self._unresolved: list[tuple[int, Callable[[], Iterable[Link]]]] = []
        self._least_cells = 0

    def new(self, kind: int, value: int, links: Iterable[Link]) -> int:
        """A node of its own. Once links have been rewritten, `add` no longer knows its equals."""
        self._least_cells += kind != graph_format.JUNCTION
        if self._least_cells > MOST_CELLS:
            raise too_many_cells()
        self.kinds.append(kind)
        self.values.append(value)
        self.links.append(tuple(links))
        return len(self.kinds) - 1

    def add(self, kind: int, value: int, links: Iterable[Link]) -> int:
        key = (kind, value, tuple(links))
        if (node := self._known.get(key)) is None:
            node = self._known[key] = self.new(*key)
        return node

    def chain(self, kind: int, value: int, target: int) -> int:
        return self.add(kind, value, [(target, 0)])

    def junction(self, links: Iterable[Link]) -> int:
        return self.add(graph_format.JUNCTION, 0, links)

    def deferred(self, name: Hashable, links: Callable[[], Iterable[Link]]) -> int:
        """The junction of that name. Its links are made later, so it may be part of a loop."""
        if name not in self._known:
            self._known[name] = self.new(graph_format.JUNCTION, 0, ())
            self._unresolved.append((self._known[name], links))
        return self._known[name]

    def resolve_deferred(self) -> None:
        while self._unresolved:
            node, links = self._unresolved.pop()
            self.links[node] = tuple(links())

    def reachable(self, roots: Iterable[int], pauses: bool = True) -> list[int]:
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
                if pauses or self.kinds[node] != graph_format.PAUSE:
                    stack.extend((target, False) for target, _ in self.links[node])
                if self.kinds[node] in (CALLING if pauses else (graph_format.RULE,)):
                    stack.append((self.values[node], False))
        return order
