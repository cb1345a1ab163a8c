import re
import subprocess
import sys
from dataclasses import replace

import pytest

from graph_paths import MODEL
from harklet.table import Table
from harklet_host.compiler import profiles

LAMP = "public <switch> = turn (on | off) {state} the café lights;\n"


@pytest.fixture
def build(cli, tmp_path, monkeypatch):
    """Runs `harklet build` in an empty folder that holds lamp.gram, with a hand-made model."""
    monkeypatch.chdir(tmp_path)
    MODEL.save("own.model")
    (tmp_path / "lamp.gram").write_text(LAMP, encoding="utf-8")
    return lambda *arguments: cli("build", "--model", "own.model", *arguments)


def test_the_same_grammar_gives_the_same_bytes(build, tmp_path):
    (tmp_path / "notepad.gram").write_bytes(LAMP.replace("\n", "\r\n").encode("utf-8-sig"))
    result = build("lamp.gram")
    assert (result.exit_code, result.stdout) == (0, "")
    again = ["build", "notepad.gram", "--model", "own.model", "-o", "new/again.hark"]
    subprocess.run([sys.executable, "-m", "harklet_host", *again], check=True)
    assert (tmp_path / "lamp.hark").read_bytes() == (tmp_path / "new/again.hark").read_bytes()
    assert list(Table("lamp.hark").grammar["intents"]) == [("switch", 0, ())]


def test_a_grammar_too_big_for_the_board_is_refused(build, tmp_path, monkeypatch):
    monkeypatch.setattr(profiles.Profile, "max_table_bytes", 3000)
    (tmp_path / "big.gram").write_text("public <code> = code <number> {n}; <number> = (0..999);")
    result = build("big.gram")
    assert result.exit_code == 1
    assert "pico has 3,000" in result.stderr
    assert "big.gram needs" in result.stderr
    assert "<number>" in result.stderr
    needed, *parts = re.findall(r"(?:needs|takes|\w,) ([\d,]+) (?:bytes|for)", result.stderr)
    assert len(parts) == 4 and "for the sounds of its words" in result.stderr
    assert sum(int(part.replace(",", "")) for part in parts) == int(needed.replace(",", ""))
    assert not (tmp_path / "big.hark").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lamp.gram", "-o", "lamp.gram"], "left alone"),
        (["lamp.gram", "-o", "own.model"], "left alone"),
        (["lamp.gram", "-o", "lamp.gram/x.hark"], "cannot write"),
        (["lamp.gram", "--text", "lamp.gram"], "has no <DICTATION>"),
        (["lamp.gram", "--board", "uno"], "pico"),
        (["lamp.gram", "--usage", "lamp.gram"], "holds no commands"),
        (["--text", "lamp.gram", "--weight", "1", "--weight", "2"], "a weight for each"),
        (["absent.gram"], "absent.gram"),
        ([], "give a GRAMMAR"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_touched(build, tmp_path, arguments, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    result = build(*arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_table_stands_for_its_grammar_unless_it_is_damaged(build, tmp_path):
    build("lamp.gram", "-o", "table")
    table = (tmp_path / "table").read_bytes()
    assert build("table", "-o", "copy.hark").exit_code == 0
    assert (tmp_path / "copy.hark").read_bytes() == table
    (tmp_path / "table").write_bytes(table[:-9])
    assert "cut short" in build("table").stderr


def test_dictation_in_a_grammar_takes_the_text_beside_it(build, tmp_path):
    (tmp_path / "add.gram").write_text("public <add> = add <DICTATION> {item};")
    assert "Save them as add.txt" in build("add.gram").stderr
    (tmp_path / "add.txt").write_text("brown bread\nmilk\n")
    assert "Kept 3 of 3 words" in build("add.gram").stderr
    assert "dictation" not in Table("add.hark").grammar


def test_a_model_whose_kernels_could_not_run_is_named(build):
    replace(MODEL, sections=[(b"NETW", b"no network")]).save("own.model")
    result = build("lamp.gram")
    assert result.exit_code == 1
    assert "cannot use the model own.model: damaged" in result.stderr


def test_garbage_many_times_in_a_row_is_the_same_as_once(build, tmp_path):
    for name, times in ("once", 1), ("often", 40):
        (tmp_path / f"{name}.gram").write_text(f"public <a> = turn {'<GARBAGE> ' * times} on;")
        assert build(f"{name}.gram").exit_code == 0
    assert (tmp_path / "often.hark").read_bytes() == (tmp_path / "once.hark").read_bytes()
