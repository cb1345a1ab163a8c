"""The recogniser's events, as the host wants them."""

from collections.abc import Callable

from harklet.command import Command


def rejections_to(told: Callable[[Command], None] | None) -> Callable[[str, object], None]:
    """An `on_event` that passes on only the commands that were rejected."""

    def on_event(name: str, detail: object) -> None:
        if told and isinstance(detail, Command):
            told(detail)

    return on_event
