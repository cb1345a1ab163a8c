"""The kinds of microphone, the pins that name each, and what each takes of a board's heap."""

from collections.abc import Mapping

I2S, PDM, ANALOGUE = "I2S", "PDM", "analogue"
ROLES = {I2S: ("sck", "ws", "sd"), PDM: ("clk", "dat"), ANALOGUE: ("adc",)}

_Pins = Mapping[str, int | str]

# Buffers and code, above those of an I2S microphone. A port that lacks a kind has no entry.
_EXTRA_BYTES = {
    I2S: {"rp2": 0, "esp32": 0, "stm32": 0},
    PDM: {"rp2": 31_500, "esp32": 6_000},
    ANALOGUE: {"rp2": 12_800},
}
_ADC_PINS = (*range(26, 30), *range(40, 48))  # the latter on an RP2350B
_CHOICES = "give sck, ws and sd for I2S, clk and dat for PDM, or adc for an analogue microphone"


def kind_of(pins: _Pins) -> str:
    kinds = [kind for kind, roles in ROLES.items() if pins.keys() & roles]
    if len(kinds) != 1 or pins.keys() - {"bus", *ROLES[kinds[0]]}:
        raise ValueError(
            f"the pins ({', '.join(pins)}) are not those of one microphone: {_CHOICES}"
        )
    return kinds[0]


def extra_bytes(pins: _Pins, port: str) -> int:
    return _EXTRA_BYTES[kind_of(pins)][port]


def check_pins(pins: _Pins, port: str) -> None:
    """Raises ValueError, unless that port of MicroPython can read a microphone on them."""
    kind = kind_of(pins)
    roles = ROLES[kind]
    if port not in _EXTRA_BYTES[kind]:
        others = " or ".join(each for each in ROLES if port in _EXTRA_BYTES[each])
        raise ValueError(f"on {port} the microphone must be {others}, not {kind}")
    if missing := [role for role in roles if role not in pins]:
        raise ValueError(f"the {kind} microphone also needs a pin for {' and '.join(missing)}")
    wires = [pins[role] for role in roles]
    if len(set(wires)) < len(wires):
        named = ", ".join(f"{role}={pins[role]}" for role in roles)
        raise ValueError(f"{named} must be {'three' if kind == I2S else 'two'} different pins")
    if not isinstance(pins.get("bus", 0), int):
        raise ValueError("the I2S bus is a number, as in --bus 1")
    if port != "rp2":
        return
    if "bus" in pins:
        raise ValueError("an RP2040 or RP2350 has no I2S bus to choose; leave out --bus")
    numbers = [pin for pin in wires if isinstance(pin, int)]
    if numbers != wires:
        raise ValueError(f"give a Pico's pins as GPIO numbers, as in --{roles[0]} 26")
    if kind == I2S and numbers[1] != numbers[0] + 1:
        raise ValueError(f"on a Pico WS must be the pin after SCK; use --ws {numbers[0] + 1}")
    if kind == ANALOGUE and numbers[0] not in _ADC_PINS:
        raise ValueError("the analogue inputs ADC0 to ADC3 are GPIO 26 to 29, as in --adc 26")
