"""What users stored with a release still works."""

import json
import os
import subprocess
import sys

import pytest

from harklet import Recognizer
from harklet.table import TableError, table_format
from harklet_host import api, audio, resources
from harklet_host.compiler.migration import is_outdated, upgraded_table
from harklet_host.model.acoustic import Model
from harklet_host.model.container import pack, unpack
from harklet_host.testing import watch_run
from virtual_boards import HOUSE, flashed, put

RELEASE = "d93f0e0"  # tables and models of version 5
LAMP = resources.examples() / "lamp"
SHOPPING = resources.examples() / "shopping"
_BUILD = f"""
from pathlib import Path
from harklet_host import api
for name, grammar in ("lamp", {str(LAMP)!r}), ("shopping", {str(SHOPPING)!r}):
    Path(name + ".hark").write_bytes(api.build(Path(grammar, name + ".gram")))
"""


@pytest.fixture(scope="module")
def released(tool, tmp_path_factory):
    """A folder of the release, with tables that its own code has built."""
    folder, root = tmp_path_factory.mktemp("released"), resources.models().parent
    parts = ["firmware", "host_tools", "models", "boards"]
    archive = subprocess.check_output([tool("git"), "-C", root, "archive", RELEASE, *parts])
    subprocess.run([tool("tar"), "-x", "-C", folder], input=archive, check=True)
    path = os.pathsep.join(str(folder / part) for part in parts[:2])
    environment = os.environ | {"PYTHONPATH": path}
    subprocess.run([sys.executable, "-c", _BUILD], cwd=folder, env=environment, check=True)
    assert is_outdated((folder / "lamp.hark").read_bytes())
    return folder


@pytest.mark.parametrize("name", ["small", "large"])
def test_a_released_model_hears_a_command(released, name):
    table = api.build(LAMP / "lamp.gram", "pico2", released / f"models/{name}.model")
    [command] = api.recognize(table, LAMP / "dim_the_lamp.flac")
    assert command.slots == {"level": 75} and command.confidence > 0.9
    assert api.recognize(table, LAMP / "unrelated.flac") == []


def test_a_released_table_hears_a_command_by_its_path_or_its_bytes(released):
    path = released / "lamp.hark"
    for table in (path, path.read_bytes()):
        [command] = api.recognize(table, LAMP / "dim_the_lamp.flac")
        assert command.slots == {"level": 75} and command.confidence > 0.9
        assert api.recognize(table, LAMP / "unrelated.flac") == []
    recognizer = Recognizer(str(path))
    [command] = [*recognizer.feed(audio.read(LAMP / "dim_the_lamp.flac")), *recognizer.flush()]
    assert command.slots == {"level": 75}


def test_flash_brings_the_other_tables_on_a_board_up_to_date(released, cli):
    program = b"import harklet\nfor command in harklet.listen('old/lamp.hark'): pass"
    with flashed(LAMP / "dim_the_lamp.flac") as virtual:
        put(virtual, {"old/lamp.hark": (released / "lamp.hark").read_bytes(), "main.py": program})
        result = cli("flash", HOUSE, "--port", virtual.port)
        assert "old/lamp.hark is brought up" in result.stderr
        assert [command["slots"] for command in watch_run(virtual).commands] == [{"level": 75}]


def test_a_released_table_takes_dictation(released):
    [command] = api.recognize(released / "shopping.hark", SHOPPING / "add_olive_oil.flac")
    assert "olive oil" in command.slots["item"]


def test_a_released_table_is_checked_and_explained(released, cli):
    listed = [
        cli("check", source, "--sentences")
        for source in (released / "lamp.hark", LAMP / "lamp.gram")
    ]
    assert listed[0].exit_code == 0
    assert sorted(listed[0].stdout.splitlines()) == sorted(listed[1].stdout.splitlines())
    assert cli("explain", released / "lamp.hark", LAMP / "dim_the_lamp.flac").exit_code == 0


def test_building_gives_a_released_table_in_the_newest_format_with_its_model(released):
    table = api.build(released / "lamp.hark", model=released / "models/small.model")
    assert table[4] == table_format.VERSION and upgraded_table(table) == table
    described = json.loads(dict(unpack(table))[table_format.MODEL])
    assert described["hash"] == Model.load(released / "models/small.model").hash


def test_a_damaged_released_table_is_refused(released):
    content = (released / "lamp.hark").read_bytes()
    sections = [
        (tag, b"[]" if tag == table_format.GRAMMAR else part) for tag, part in unpack(content)
    ]
    for damaged in (content[:-1], content[:-1] + b"?", pack(sections, 5)):
        with pytest.raises(TableError, match=r"damaged|cut short"):
            Recognizer(damaged)
