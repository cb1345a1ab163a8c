"""Walks over directed graphs, without recursion."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def components(roots: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[list[T]]:
    """The strongly connected components, each after all those it leads to (Kosaraju)."""
    finished: list[T] = []
    sources: dict[T, list[T]] = {}
    for root in roots:
        stack = [] if root in sources else [(root, iter(following(root)))]
        sources.setdefault(root, [])
        while stack:
            node, targets = stack[-1]
            for target in targets:
                is_new = target not in sources
                sources.setdefault(target, []).append(node)
                if is_new:
                    stack.append((target, iter(following(target))))
                    break
            else:
                finished.append(stack.pop()[0])
    found = []
    left = set(finished)
    for root in reversed(finished):
        if root in left:
            left.remove(root)
            found.append(component := [root])
            for node in component:
                for source in sources[node]:
                    if source in left:
                        left.remove(source)
                        component.append(source)
    return found[::-1]


def reachable(roots: Iterable[T], following: Callable[[T], Iterable[T]]) -> dict[T, T]:
    """In breadth-first order, each with the node from which it was found; a root with itself."""
    parents = {root: root for root in roots}
    queue = list(parents)
    for node in queue:
        for target in following(node):
            if target not in parents:
                parents[target] = node
                queue.append(target)
    return parents


def shortest_path(start: T, goal: T, following: Callable[[T], Iterable[T]]) -> list[T]:
    """Both ends included. `goal` must be within reach."""
    parents = reachable([start], following)
    path = [goal]
    while path[-1] != start:
        path.append(parents[path[-1]])
    return path[::-1]
