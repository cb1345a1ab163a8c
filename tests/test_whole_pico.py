"""Stock MicroPython on an emulated RP2040. These run when HARKLET_UF2 names a Pico's UF2."""

import os

import numpy as np
import pytest

from harklet_host import audio
from harklet_host.board.link import connect
from harklet_host.board.sound import BoardMicrophone
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM, extra_bytes
from harklet_host.emulator import pico_check
from harklet_host.emulator.pico import WholePico

UF2 = os.environ.get("HARKLET_UF2")
pytestmark = pytest.mark.skipif(not UF2, reason="no UF2 was given in HARKLET_UF2")


@pytest.fixture(scope="module")
def results(shared):
    order = str(min((shared / "speech/orders").glob("*.flac")))
    grammar = str(shared / "grammars/orders.gram")
    return {kind: pico_check.measure(UF2, grammar, [order], kind) for kind in pico_check.PINS}


@pytest.mark.parametrize("kind", [I2S, PDM, ANALOGUE])
def test_an_order_at_the_pins_gives_the_desktops_samples_and_command(results, kind):
    assert pico_check.passes(results[kind]), results[kind]
    assert results[kind]["commands"] == results[I2S]["commands"]


@pytest.mark.parametrize("kind", [PDM, ANALOGUE])
def test_the_other_kinds_cost_no_more_than_is_budgeted(results, kind):
    for figure in ("load", "quiet_load"):
        assert results[kind][figure] - results[I2S][figure] <= 0.05
    extra = results[kind]["ram_bytes"] - results[I2S]["ram_bytes"]
    assert 0.9 * extra_bytes(pico_check.PINS[kind], "rp2") < extra
    assert extra <= extra_bytes(pico_check.PINS[kind], "rp2")


def test_mic_finds_each_kind_on_the_wrong_pin_and_a_capture_that_has_stopped():
    with (
        WholePico(UF2, [np.zeros(audio.RATE, np.int16)], pins={"adc": 26}) as pico,
        connect(str(pico.port)) as link,
    ):
        for pins in {"adc": 27}, {"clk": 2, "dat": 3}, {"sck": 2, "ws": 3, "sd": 4}:
            assert "a wire is off" in BoardMicrophone(link, pins=pins).fault()
        microphone = BoardMicrophone(link, pins={"adc": 26})
        assert microphone.fault() is None
        link.run("import rp2\nrp2.StateMachine(7).active(0)")
        assert not link.call("gives_samples")
