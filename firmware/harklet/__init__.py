"""Voice commands from a text grammar.

Each name is imported on first use, so a board holds only the code that it runs.
"""

import sys

TYPE_CHECKING = False  # editors take this name to be true; a board has no `typing`
if TYPE_CHECKING:
    from .command import Command
    from .listener import listen
    from .recognizer import Recognizer

__all__ = ["Command", "Recognizer", "listen"]

_MODULES = {"Command": "command", "Recognizer": "recognizer", "listen": "listener"}

if sys.implementation.name == "micropython":
    # This script exists only if the power failed while `harklet flash` switched files over.
    try:
        _switch = open(__file__.rsplit("/", 1)[0] + "/switch.txt")  # noqa: SIM115
    except OSError:
        pass
    else:
        with _switch:
            _script = _switch.read()
        exec(_script, {})
        __import__("machine").soft_reset()


def __getattr__(name: str) -> object:
    # MicroPython asks here for `from harklet import nodes` too, and does not look further.
    try:
        module = __import__("harklet." + _MODULES.get(name, name), None, None, ("__name__",))
    except ImportError:
        if name in _MODULES:
            raise
        raise AttributeError(name) from None
    return getattr(module, name) if name in _MODULES else module
