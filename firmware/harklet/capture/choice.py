"""Opens the capture that its pins name. A board that was flashed for I2S does without this."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KINDS = (("source",), ("adc",), ("clk", "dat"), ("sck", "ws", "sd"))


def choose(flashed: "dict[str, Any]", given: "dict[str, Any]") -> "Any":
    """What is `given` to `listen` replaces a flashed microphone of another kind."""
    given = {name: value for name, value in given.items() if value is not None}
    named = [kind for each in (given, flashed) for kind in _KINDS if set(kind) & set(each)]
    roles = named[0] if named else _KINDS[-1]
    kept = roles + (("clock_hz",) if "source" in roles else ("clock_hz", "bus"))
    settings = {name: value for name, value in flashed.items() if name in kept}
    settings.update(given)
    if set(roles) - set(settings):
        raise ValueError("this microphone needs the pins " + ", ".join(roles))
    return _kind_of(roles[0])(**settings)


def _kind_of(role: str) -> "Any":
    if role == "source":
        from .source import SourceCapture

        return SourceCapture
    if (role, sys.platform) in (("adc", "esp32"), ("adc", "pyboard"), ("clk", "pyboard")):
        raise ValueError("this board cannot read that kind of microphone")
    if role == "adc":
        from .analogue import AnalogueCapture

        return AnalogueCapture
    if sys.platform == "rp2":
        if role == "clk":
            from .pdm_pio import PdmPioCapture

            return PdmPioCapture
        from .pio import PioCapture

        return PioCapture
    if role == "clk":
        from .pdm_i2s import PdmI2sCapture

        return PdmI2sCapture
    from .i2s import I2sCapture

    return I2sCapture
