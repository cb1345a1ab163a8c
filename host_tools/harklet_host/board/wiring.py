"""Which microphone a board has. Its kind follows from the roles of its pins."""

from pathlib import PurePosixPath
from typing import Any

from harklet_host.board.identity import Identity, Pins
from harklet_host.board.link import BoardError, Link
from harklet_host.compiler import profiles
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM, ROLES, check_pins, kind_of
from harklet_host.errors import HarkletError

_ALSO = {I2S: ", L/R to GND", PDM: ", SEL (if it has one) to GND", ANALOGUE: ""}
_RP2_MODULES = ("capture_rp2", "capture_pdm_rp2", "capture_adc")
_UNUSABLE = {
    "rp2": (),
    "esp32": _RP2_MODULES,
    "stm32": (*_RP2_MODULES, "capture_pdm", "capture_pdm_i2s"),
}
_CHECKS = """
import machine
def check_pin(pin): machine.Pin(pin)
def check_adc(pin): machine.ADC(machine.Pin(pin))
"""


def describe(pins: Pins) -> str:
    """As in "SCK 10, WS 11, SD 12, L/R to GND"."""
    kind = kind_of(pins)
    wires = ", ".join(f"{role.upper()} {pins[role]}" for role in ROLES[kind])
    return f"{kind}, " * (kind != I2S) + wires + _ALSO[kind]


def is_usable(module_path: str, port: str) -> bool:
    """A board is spared the captures of other ports, as a pyboard's disk is small."""
    return PurePosixPath(module_path).stem not in _UNUSABLE[port]


def settings_for(pins: Pins, profile: profiles.Profile) -> dict[str, Any]:
    """What the board keeps of them, for its firmware and for the next `choose_pins`."""
    clock = {"clock_hz": profile.clock_hz} if profile.port == "esp32" else {}
    return {"capture": pins | clock, "profile_pins": profile.pins}


def choose_pins(link: Link, identity: Identity, given: Pins) -> Pins:
    """Those given now, else those given before, else the profile's."""
    profile = identity.profile
    sources = [given, _given_before(identity.settings), profile.pins]
    try:
        kind = kind_of(next((each for each in sources if each.keys() - {"bus"}), {}))
        roles = (*ROLES[kind], *["bus"] * (profile.port != "rp2"))
        pins = {role: each[role] for each in sources[::-1] for role in roles if role in each}
        pins |= given
        check_pins(pins, profile.port)
    except ValueError as error:
        raise HarkletError(str(error)) from error
    if profile.buses and pins.get("bus", 0) not in profile.buses:
        buses = " or ".join(map(str, profile.buses))
        raise HarkletError(
            f"a {profile.title} has no I2S bus {pins.get('bus', 0)}; use --bus {buses}"
        )
    link.run(_CHECKS)
    for role in ROLES[kind]:
        try:
            link.call("check_adc" if kind == ANALOGUE else "check_pin", pins[role])
        except BoardError as error:
            what = "analogue input on pin" if kind == ANALOGUE else "pin"
            raise HarkletError(f"the board has no {what} {pins[role]}; see its pinout") from error
    return pins


def _given_before(settings: dict[str, Any]) -> Pins:
    """Pins that were only those of the last flash's profile yield to this one's."""
    pins: Pins = {k: v for k, v in settings.get("capture", {}).items() if k != "clock_hz"}
    usual = settings.get("profile_pins")
    if usual is None and settings.get("board") in profiles.names():
        usual = profiles.load(settings["board"]).pins
    return {} if pins == usual else pins
