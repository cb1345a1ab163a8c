"""The boards' profiles, a user's own, and how `flash` chooses and corrects one."""

import json
from types import SimpleNamespace

import pytest

from harklet_host import api, resources
from harklet_host.board import identity
from harklet_host.compiler import profiles
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.errors import HarkletError
from harklet_host.testing import run_on_board
from harklet_host.toolchain import native
from virtual_boards import LAMP, ON, borrow, intents, put, table

PICO = (resources.boards() / "pico.toml").read_text()


@pytest.mark.parametrize("name", profiles.names())
def test_each_profile_is_recognised_and_its_firmware_compiles(name):
    profile = profiles.load(name)
    assert profiles.identify(profile.machines[0] + " a chip") == profile
    modules = native.compile_firmware(profile.arch)
    assert native.ARCHES[modules["harklet/stream.mpy"][2] >> 2 & 15] == profile.arch
    assert "harklet/desktop.mpy" not in modules
    assert name == "pyboard" or api.build(LAMP, name)
    with pytest.raises(HarkletError, match=name):
        profiles.load("arduino")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('port = "rp2"', 'port = "samd"', "must be one of"),
        ("machines = ", "machines = 1 #", "list"),
        ("125_000_000", "125", "in hertz"),
        ("241_536", '"241 KB"', "heap_bytes must be a whole number"),
        ("heap_bytes", "heap", "no key 'heap'"),
        ('arch = "armv6m"', "", "arch is missing"),
        ("sd = 12", "sd = 12\nwifi = true", r"wifi must stand above \[pins\]"),
        ("sd = 12", "sd = 1.5", "the pin sd"),
        ('"rp2"', "rp2", "line 3"),
    ],
)
def test_a_mistake_in_a_users_profile_is_named(tmp_path, right, wrong, message):
    (tmp_path / "mine.toml").write_text(PICO.replace(right, wrong))
    with pytest.raises(HarkletError, match=message):
        profiles.load(tmp_path / "mine.toml")


def test_a_users_profile_serves_every_command_and_the_board_remembers_it(cli, tmp_path):
    mine = tmp_path / "My Board.toml"
    text = PICO.replace("Raspberry Pi Pico", "Gadget").replace("sd = 12", "sd = 7")
    mine.write_text(text, "utf-8-sig", newline="\r\n")
    assert f"It fits the board {mine}" in cli("check", LAMP, "--board", mine).stdout
    result = run_on_board(None, [table(LAMP)], [ON], board=mine)
    assert intents(result) == ["switch"] and result.levels("i2s")[0]["sd"] == 7
    with VirtualBoard(board=mine, speed=0) as virtual:
        flash = ("flash", table(LAMP), "--port", virtual.port)
        assert "no profile for 'Gadget" in cli(*flash).stderr
        assert cli(*flash, "--board", mine).exit_code == 0
        mine.unlink()
        again = cli(*flash)
    assert "Gadget" in again.stdout and "nothing had changed" in again.stdout


@pytest.mark.parametrize(
    ("real", "named", "model", "note"),
    [
        ("esp32s3_psram", "esp32s3", "large", ""),
        ("esp32s3", "esp32s3_psram", "small", "SPIRAM_OCT"),
    ],
)
def test_the_model_goes_by_the_memory_that_is_there(cli, real, named, model, note):
    with VirtualBoard(board=real, speed=0) as virtual:
        result = cli("flash", LAMP, "--board", named, "--port", virtual.port)
        assert result.exit_code == 0 and note in result.stderr
        with borrow(virtual) as link:
            link.define("storage.py")
            size = link.call("os.stat", "lamp.hark")[6]
    assert size == len(api.build(LAMP, "pico2", model))


def test_an_esp32s_memory_counts_every_block_that_its_heap_can_grow_into():
    blocks = "[(15072, 14656, 14336, 0), (113840, 112968, 110592, 0), (16648, 3344, 2688, 0)]"
    module = f"HEAP_DATA = 4\ndef idf_heap_info(kind): return {blocks}"
    with VirtualBoard(board="esp32", speed=0) as virtual:
        free = []
        for _ in range(2):
            with borrow(virtual) as link:
                free.append(identity.identify(link).free_bytes)
            put(virtual, {"esp32.py": module.encode()})
    assert free[1] - free[0] == pytest.approx(14336 + 2688, abs=500)


def attached(machine, version=(1, 27, 0), arch="rv32imc", settings=None):
    """What `identify` sees of an ESP32."""
    mpy = 6 | 3 << 8 | native.ARCHES.index(arch) << 10
    answers = {
        "describe": ("micropython", version, mpy, machine, "esp32", 250_000),
        "read_text": json.dumps(settings or {}),
    }
    return SimpleNamespace(run=lambda code: "", call=lambda name, *arguments: answers[name])


@pytest.mark.parametrize(
    ("link", "board", "message"),
    [
        (attached("ESP32C3 module with ESP32C3", (1, 23, 0), None), None, "needs 1.24 or newer"),
        (attached("ESP32C6 module with ESP32C6", (1, 26, 1)), None, "needs 1.27 or newer"),
        (attached("M5Stack NanoC6 with ESP32C6", (1, 26, 1)), "esp32c6", "needs 1.27 or newer"),
        (attached("LOLIN_C3_MINI with ESP32-C3FH4"), "esp32s3", "has rv32imc"),
    ],
)
def test_a_chip_that_could_not_listen_so_is_refused(link, board, message):
    with pytest.raises(HarkletError, match=message):
        identity.identify(link, board)


def test_a_board_on_a_generic_build_keeps_the_profile_that_it_was_given():
    machine, given = "Generic ESP32 module with ESP32", {"board": "atom_echo"}
    assert identity.identify(attached(machine, arch="xtensawin")).profile.name == "esp32"
    link = attached(machine, arch="xtensawin", settings=given)
    assert identity.identify(link).profile.name == "atom_echo"
