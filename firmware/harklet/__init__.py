"""Voice commands from a text grammar.

Each name is imported on first use, so a board holds only the code that it runs.
"""

import sys

TYPE_CHECKING = False  # editors take this name to be true; a board has no `typing`
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .command import Command
    from .listener import Listener
    from .recognizer import Recognizer

__all__ = ["Command", "Recognizer", "listen"]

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


def _deferred(name: str) -> "Callable[..., object]":
    """On a board, what stands for a method that is marked `portable.set_up`."""

    def call(*arguments: object, **named: object) -> object:
        is_outermost = "harklet.setup" not in sys.modules
        try:
            return getattr(__getattr__("setup"), name)(*arguments, **named)
        finally:
            # An ESP32 never frees machine code, so there the table's loader stays.
            if is_outermost:
                for module in ("setup",) if sys.platform == "esp32" else ("setup", "loader"):
                    sys.modules.pop("harklet." + module, None)
                    globals().pop(module, None)

    return call


def listen(
    path: str,
    window_ms: int = 5000,
    on_event: "Callable[[str, Any], object] | None" = None,
    *,
    sensitivity: float = 0.5,
    pause_ms: "int | None" = None,
    second_core: bool = False,
    report: bool = True,
    **microphone: "Any",
) -> "Listener":
    """Listen for the commands of the table at `path`. Closes the listener before, if any.

    window_ms    how long after the wake phrase a command may start
    on_event     called with (name, detail) for each event, such as rejected or overrun
    sensitivity  0 to 1: higher misses fewer commands, and accepts more that nobody said
    pause_ms     how long a sentence that could go on waits for more; by default 1100
    second_core  recognise in a thread of its own
    report       write lines for `harklet monitor` to the serial port
    microphone   where it is not the one given to `harklet flash`: the pins sck, ws and sd (I2S),
                 clk and dat (PDM) or adc (analogue), and bus; or a source, and its rate
    """
    from .listener import Listener

    kind = Listener
    if second_core:
        from .second_core import ThreadedListener

        kind = ThreadedListener
    listener = kind(on_event, report)
    try:
        listener._start(path, window_ms, sensitivity, pause_ms, microphone)
    except BaseException:
        listener.close()
        raise
    __import__("gc").collect()  # the code that set it up
    return listener


def __getattr__(name: str) -> object:
    if name in ("Command", "Recognizer"):
        from .recognizer import Command, Recognizer

        return Command if name == "Command" else Recognizer
    # MicroPython asks here for `from harklet import table` too, and does not look further.
    try:
        return __import__("harklet." + name, None, None, ("__name__",))
    except ImportError:
        raise AttributeError(name) from None
