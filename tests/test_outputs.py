"""A file that cannot be written is refused before the work that would fill it."""

import os
import shutil

import pytest

from harklet_host.files import check_writable
from virtual_boards import LAMP

# With no speech bank and no takes, each would otherwise fail later, for another reason.
COMMANDS = {
    "tune": (["tune", "lamp.gram", "-o"], ".model"),
    "train": (["train", "no-takes", "-o"], ".model"),
    "adapt": (["adapt", "no-takes", "-o"], ".model"),
    "pronounce": (["pronounce", "word", "1.wav", "2.wav", "-o"], ".model"),
    "build": (["build", "--text", "no-text", "-o"], ".hark"),
    "evaluate": (["evaluate", "lamp.gram", "--plot"], ".png"),
    "explain": (["explain", "lamp.gram", "1.wav", "-o"], ".png"),
}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    ("output", "cause"),
    [("lamp.gram/new/x{}", "cannot write"), ("x" * 300 + "{}", "cannot write"), ("x{}/", "folder")],
    ids=["under-a-file", "too-long", "a-new-folder"],
)
def test_an_impossible_output_is_refused_first(cli, tmp_path, monkeypatch, name, output, cause):
    shutil.copy(LAMP, tmp_path / "lamp.gram")
    monkeypatch.chdir(tmp_path)
    arguments, suffix = COMMANDS[name]
    result = cli(*arguments, output := output.format(suffix))
    assert result.exit_code == 1 and cause in result.stderr and output in result.stderr
    assert os.listdir() == ["lamp.gram"]


def test_checking_a_possible_output_changes_nothing(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    for path in (tmp_path / "old", tmp_path / "new" / "deeper" / "x", os.devnull):
        check_writable(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("old", b"old")]
