"""`harklet flash`, against real MicroPython, littlefs and FAT behind a serial port."""

import errno
import json
import struct
from types import SimpleNamespace

import pytest
import serial

from harklet_host.board import ports, specimens, transfer
from harklet_host.board.install import install
from harklet_host.board.link import Link
from harklet_host.compiler import profiles
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.testing import watch_run
from harklet_host.toolchain import native
from virtual_boards import HEATING, HOUSE, LAMP, ON, borrow, files_of, flashed, intents, put, table

USERS_MAIN = b"print('mine')\n"


@pytest.fixture
def flash(cli):
    return lambda virtual, *arguments: cli("flash", *arguments, "--port", virtual.port)


@pytest.fixture
def new_lamp(tmp_path):
    """Another grammar under the name of the one that is flashed."""
    path = tmp_path / "lamp.hark"
    path.write_bytes(table(HOUSE).read_bytes())
    return path


def test_a_new_board_listens_at_power_up_and_remembers_its_pins(flash):
    with VirtualBoard([ON], speed=0) as virtual:
        first = flash(virtual, LAMP, "--sck", 2, "--ws", "GP3", "--sd", "gpio4")
        assert first.exit_code == 0 and "Raspberry Pi Pico" in first.stdout
        assert f"harklet monitor --port {virtual.port}" in first.stderr
        again = flash(virtual, table(LAMP))
        assert "nothing had changed" in again.stdout and "SCK 2, WS 3, SD 4" in again.stderr
        virtual.unplug()
        virtual.plug_in()
        result = watch_run(virtual)
    assert intents(result) == ["switch"]
    assert result.levels("i2s") == [{"sck": 2, "ws": 3, "sd": 4}]


def test_a_changed_grammar_is_all_that_crosses_the_cable(new_lamp, monkeypatch):
    sent = []
    call = Link.call
    monkeypatch.setattr(
        Link, "call", lambda link, *what, **how: sent.append(what) or call(link, *what, **how)
    )
    with flashed(HEATING) as virtual:
        with borrow(virtual) as link:
            sent.clear()
            assert install(link, [new_lamp]).copied == ["lamp.hark"]
        assert intents(watch_run(virtual)) == ["heating"]
    assert sum(len(what[1]) for what in sent if what[0] == "append") < new_lamp.stat().st_size / 2


def test_the_users_main_is_left_or_kept_as_a_backup(flash, tmp_path):
    mine = tmp_path / "mine.py"
    with flashed() as virtual:
        put(virtual, {"main.py": USERS_MAIN, "main.1.bak": b"older"})
        assert "left as it is" in flash(virtual, table(LAMP)).stderr
        assert watch_run(virtual).printed == ["mine"]
        for version in (1, 2):
            mine.write_text(f"print('café', {version})\r\n", encoding="utf-8-sig")
            assert flash(virtual, table(LAMP), "--main", mine).exit_code == 0
        assert "left as it is" in flash(virtual, table(HOUSE)).stderr
        assert watch_run(virtual).printed == ["café 2"]
        backups = {path: sum for path, sum in files_of(virtual).items() if path.endswith(".bak")}
    assert backups == {
        "main.1.bak": transfer.digest(b"older"),
        "main.2.bak": transfer.digest(USERS_MAIN),
    }


def test_its_own_main_follows_the_grammar_whatever_its_name(flash, tmp_path):
    odd = tmp_path / 'it\'s "é" {x}.hark'
    odd.write_bytes(table(HOUSE).read_bytes())
    with flashed(HEATING) as virtual:
        assert flash(virtual, odd).exit_code == 0
        assert intents(watch_run(virtual)) == ["heating"]


def test_a_users_files_beside_the_firmware_stay_and_its_own_old_ones_go(flash, monkeypatch):
    mine = {f"lib/harklet/{name}": b"mine" for name in ("driver.mpy", "notes.py", "deep/x.mpy")}
    firmware = native.compile_firmware("x64")
    with flashed() as virtual:
        put(virtual, mine | {"lib/harklet/retired.mpy": b"mine"})
        with monkeypatch.context() as patch:
            more = {"harklet/retired.mpy": b"M"}
            patch.setattr(native, "compile_firmware", lambda arch: firmware | more)
            assert "retired.mpy is replaced" in flash(virtual, table(LAMP)).stderr
        assert flash(virtual, table(LAMP)).exit_code == 0
        present = files_of(virtual)
    assert mine.keys() < present.keys() and "lib/harklet/retired.mpy" not in present


@pytest.mark.parametrize(
    ("board", "stem", "message"),
    [("pico", "x" * 251, "too long"), ("pico", "é" * 126, "too long"), ("pyboard", "a?", "failed")],
    ids=["long", "long in bytes", "not for FAT"],
)
def test_a_name_that_the_board_cannot_hold_blocks_nothing(flash, tmp_path, board, stem, message):
    with VirtualBoard(board=board, speed=0) as virtual:
        for name, exit_code in (stem, 1), ("own", 0):
            (tmp_path / name).write_bytes(specimens.classic_table())
            result = flash(virtual, tmp_path / name)
            assert result.exit_code == exit_code and (message in result.stderr) == exit_code


def test_a_switch_that_can_never_finish_does_not_block_the_next_flash(flash):
    with flashed(ON) as virtual:
        with borrow(virtual) as link:
            script = "import os; os.rename('main.py', 'x' * 256)"
            link.run(f"with open({transfer.SWITCH!r}, 'w') as file: file.write({script!r})")
        assert flash(virtual, table(LAMP)).exit_code == 0
        assert intents(watch_run(virtual)) == ["switch"]


def test_a_program_that_stops_at_once_is_shown_with_its_traceback(flash, tmp_path):
    mine = tmp_path / "mine.py"
    mine.write_text("print('hello')\nimport harklet\nharklet.listen('light.hark')")
    with flashed() as virtual:
        assert f"give it as --main {mine}" in flash(virtual, table(LAMP), mine).stderr
        result = flash(virtual, table(LAMP), "--main", mine)
    assert result.exit_code == 0 and "stops at once" in result.stderr
    assert 'File "main.py", line 3' in result.stderr and "hello" not in result.stderr


def test_a_program_that_never_listens_does_not_hold_the_flash_up(flash, tmp_path, monkeypatch):
    monkeypatch.setattr("harklet_host.board.install._STARTING_S", 0.3)
    (tmp_path / "dots.py").write_text("while True: print(end='.')")
    with flashed() as virtual:
        result = flash(virtual, table(LAMP), "--main", tmp_path / "dots.py")
    assert result.exit_code == 0 and "Watch it" in result.stderr


def test_a_board_that_cannot_listen_fails_the_flash(flash):
    with flashed() as virtual:
        put(virtual, {"boot.py": b"import sys\nsys.modules['harklet'] = None"})
        result = flash(virtual, table(LAMP))
    assert result.exit_code == 1 and "the board stops" in result.stderr
    assert "AttributeError" in result.stderr


def pretending(**fields):
    """A boot.py after which `sys.implementation` has these fields."""
    return {
        "boot.py": f"""
import sys as real
class sys:
    platform = real.platform
    class implementation:
        name, version, _mpy = real.implementation.name, (1, 29, 0), real.implementation._mpy
for name, value in {fields}.items():
    setattr(sys.implementation, name, value)
real.modules["sys"] = sys
""".encode()
    }


HOARDING = b"import gc\nhoard = []\nwhile gc.mem_free() > 120000: hoard.append(bytes(9000))"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        (pretending(version=(1, 22, 2)), [], "micropython 1.22.2, and Harklet needs"),
        (pretending(name="circuitpython", version=(9, 2, 0)), [], "runs circuitpython"),
        (pretending(_mpy=6 | 3 << 8), [], "cannot load native code"),
        (pretending(_mpy=7 | 4 << 10), [], "loads .mpy format 7.0"),
        ({}, ["--board", "esp32"], "architecture xtensawin, but the board attached is"),
        ({"boot.py": HOARDING}, [], "bytes of memory, and the board has"),
        ({"lamp.hark": b"my notes"}, [], "lamp.hark that is no table"),
        ({"harklet.py": b"pass"}, [], "would be imported in place"),
        ({"lib/harklet/stream.py": b"pass"}, [], "would be imported in place"),
        ({"timer.hark/x": b""}, [LAMP.parents[1] / "timer/timer.gram"], "that is no table"),
        ({}, ["--sck", 4], "use --ws 5"),
        ({}, ["--sd", 99], "no pin 99"),
        ({}, ["--sd", 10], "three different pins"),
        ({}, ["--main", LAMP], f'File "{LAMP}", line 1'),
        ({}, [LAMP], "two grammars would both become lamp.hark"),
    ],
    ids=lambda value: value.replace(str(LAMP), "") if isinstance(value, str) else "",
)
def test_what_is_wrong_is_found_before_anything_is_copied(
    flash, new_lamp, files, arguments, message
):
    with flashed() as virtual:
        put(virtual, files)
        before = virtual.disk.read_bytes()
        result = flash(virtual, new_lamp, *arguments)
        assert result.exit_code == 1 and message in result.stderr
        assert virtual.disk.read_bytes() == before


@pytest.mark.parametrize("foreseen", [True, False])
def test_with_a_full_disk_the_old_grammar_still_runs(flash, new_lamp, monkeypatch, foreseen):
    with flashed(ON) as virtual:
        with borrow(virtual) as link:
            link.run(
                "import os\nwith open('photos', 'wb') as f:\n"
                " for _ in range(os.statvfs('/')[3] - 10): f.write(bytes(4096))"
            )
        if not foreseen:
            monkeypatch.setattr(transfer, "_check_space", lambda *_: None)
        before = files_of(virtual)
        result = flash(virtual, new_lamp)
        assert result.exit_code == 1 and "full" in result.stderr and "delete" in result.stderr
        assert files_of(virtual) == before
        assert intents(watch_run(virtual)) == ["switch"]


@pytest.mark.parametrize("fault", ["pulled", "noisy"])
def test_with_a_bad_cable_the_old_grammar_still_runs(flash, new_lamp, monkeypatch, fault):
    call = Link.call

    def faulty(link, function, *arguments, **how):
        if function == "append" and fault == "pulled":
            virtual.unplug()
        elif function == "append":
            arguments = (arguments[0].swapcase(),)
        return call(link, function, *arguments, **how)

    with flashed(ON, HEATING) as virtual:
        with monkeypatch.context() as patch:
            patch.setattr(Link, "call", faulty)
            result = flash(virtual, new_lamp)
        assert result.exit_code == 1 and "cable" in result.stderr
        virtual.unplug()
        virtual.plug_in()
        assert intents(watch_run(virtual)) == ["switch"]
        assert flash(virtual, new_lamp).exit_code == 0
        assert intents(watch_run(virtual)) == ["heating"]
        assert not [path for path in files_of(virtual) if path.startswith(transfer.STAGING)]


LOG_WRITES = """
import struct, sys, vfs
vfs.mount(vfs.VfsPosix({folder!r}), "/host")
log = open("/host/writes", "ab")
vfs.umount("/host")
storage = sys.modules["virtual_storage"]
real = storage.disk
class Logged:
    seek, readinto = real.seek, real.readinto
    def write(data):
        log.write(struct.pack("<II", real.tell(), len(data)) + data)
        real.write(data)
storage.disk = Logged
"""
WHICH_VERSION = """import harklet
from harklet import marker
from harklet.table import Table
print({version!r}, marker.VERSION, Table("lamp.hark").grammar["intents"][0][0])
"""


def test_a_power_cut_at_any_write_leaves_all_of_the_old_or_all_of_the_new(
    new_lamp, tmp_path, monkeypatch
):
    firmware = native.compile_firmware("x64")

    def flash_version(link, version, grammar):
        source = tmp_path / "source.py"
        source.write_text(f"VERSION = {version!r}")
        marker = {"harklet/marker.mpy": native.compile_module(source, "x64")}
        monkeypatch.setattr(native, "compile_firmware", lambda arch: firmware | marker)
        source.write_text(WHICH_VERSION.format(version=version))
        install(link, [grammar], main=source)

    with flashed() as virtual, borrow(virtual) as link:
        flash_version(link, "old", table(LAMP))
        transfer.replace(link, {"boot.py": LOG_WRITES.format(folder=str(tmp_path)).encode()})
        storage = bytearray(virtual.disk.read_bytes())
        link.stop_program()
        flash_version(link, "new", new_lamp)

    # Every write to a folder's blocks, and a sample of those that only fill a file's.
    log, at, images, count = (tmp_path / "writes").read_bytes(), 0, [], 0
    while at < len(log):
        address, size = struct.unpack_from("<II", log, at)
        storage[address : address + size] = log[at + 8 : at + 8 + size]
        at += 8 + size
        count += 1
        ends_a_run = log[at : at + 4] != struct.pack("<I", address + size)
        if count % 200 == 0 or (ends_a_run and (address + size) % 4096):
            images.append(bytes(storage))
    outcomes = []
    with VirtualBoard(speed=0) as virtual:
        for image in images:
            virtual.halt()
            virtual.disk.write_bytes(image)
            outcomes.append(tuple(watch_run(virtual, 1).printed))
    assert list(dict.fromkeys(outcomes)) == [
        ("old old switch",),
        ("MPY: soft reboot", "new new lights"),  # it finished the switch itself
        ("new new lights",),
    ]


def test_a_pyboard_has_fat_and_another_root(flash, tmp_path):
    with VirtualBoard([ON], board="pyboard", speed=0) as virtual:
        assert "needs" in flash(virtual, LAMP).stderr  # a shipped model is too big
        own = tmp_path / "own.hark"
        own.write_bytes(specimens.classic_table(0))
        assert flash(virtual, own).exit_code == 0
        own.write_bytes(specimens.classic_table(1))
        assert "about to be replaced: own.hark" in flash(virtual, own).stderr  # its disk is small
        with borrow(virtual) as link:
            link.run("import os; os.remove('own.hark')")
        assert flash(virtual, own).exit_code == 0
        with borrow(virtual) as link:
            settings = json.loads(
                link.run("print(open('/flash/lib/harklet/settings.json').read())")
            )
        assert settings["capture"] == profiles.load("pyboard").pins
        assert watch_run(virtual).levels("i2s") == [{"sck": "Y6", "ws": "Y5", "sd": "Y8"}]


@pytest.mark.parametrize("command", [["flash", LAMP], ["monitor"], ["mic"]], ids=lambda c: c[0])
class TestPorts:
    def fails(self, cli, *arguments):
        result = cli(*arguments)
        assert result.exit_code == 1 and result.stdout == ""
        return result.stderr

    def test_held_by_an_editor_or_a_monitor(self, cli, command):
        with VirtualBoard() as virtual, ports.open_port(str(virtual.port)):
            message = self.fails(cli, *command, "--port", virtual.port)
        assert "in use by another program; close the editor" in message

    def test_no_permission(self, cli, command, monkeypatch):
        def refuse(port):  # root may open anything
            raise serial.SerialException(errno.EACCES, "could not open port: Permission denied")

        monkeypatch.setattr(serial.Serial, "open", refuse)
        message = self.fails(cli, *command, "--port", "board")
        assert "no permission" in message and "dialout" in message

    def test_no_board(self, cli, command, monkeypatch, tmp_path):
        monkeypatch.setattr(ports, "comports", list)
        assert "no board found; plug it in" in self.fails(cli, *command)
        assert "no board at" in self.fails(cli, *command, "--port", tmp_path / "absent")

    def test_two_boards(self, cli, command, monkeypatch):
        monkeypatch.setattr(ports, "comports", lambda: [usb("A", 0x2E8A), usb("B", 0x10C4)])
        assert "A (USB), B (USB); choose one with --port" in self.fails(cli, *command)


def usb(device, vendor):
    return SimpleNamespace(device=device, vid=vendor, description="USB")


def test_the_board_is_found_among_other_serial_devices(monkeypatch):
    devices = [usb("built in", None), usb("modem", 0x1199), usb("pico", 0x2E8A)]
    monkeypatch.setattr(ports, "comports", lambda: devices)
    assert ports.choose(None) == "pico"
