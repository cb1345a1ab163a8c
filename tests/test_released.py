"""What users stored with a release still works."""

import subprocess

import pytest

from harklet_host import api, resources

RELEASES = ["d93f0e0"]  # tables and models of version 5
LAMP = resources.examples() / "lamp"


@pytest.mark.parametrize("commit", RELEASES)
@pytest.mark.parametrize("name", ["small", "large"])
def test_a_released_model_and_its_table_hear_a_command(tool, tmp_path, commit, name):
    model = tmp_path / "old.model"
    show = [tool("git"), "-C", resources.models(), "show", f"{commit}:models/{name}.model"]
    model.write_bytes(subprocess.check_output(show))
    table = api.build(LAMP / "lamp.gram", "pico2", model)
    [command] = api.recognize(table, LAMP / "dim_the_lamp.flac")
    assert command.slots == {"level": 75} and command.confidence > 0.9
    assert api.recognize(table, LAMP / "unrelated.flac") == []
