"""What the commands share: help, messages and Ctrl-C. And `harklet new`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harklet_host import resources
from harklet_host.cli import COMMANDS

LAMP = resources.examples() / "lamp" / "lamp.gram"
ON = LAMP.with_name("turn_on_the_lamp.flac")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    assert f"{name} [OPTIONS]" in cli(name, "--help").stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "harklet_host", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "recognize" in result.stdout
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recognise"], "Did you mean 'recognize'?"),
        (["recognize", ON, LAMP], "is not a text file; check the order"),
        (["explain", ON, LAMP], "is not a text file; check the order"),
        (["check", LAMP.with_suffix("")], "check its name"),
        (["check", LAMP.parent], "name a file in it"),
        (["evaluate", LAMP, "takes", "--snr", 5], "--noise and --snr together"),
        (["new", LAMP], "is a file"),
    ],
    ids=range(7),
)
def test_a_slip_is_answered_with_what_to_do(cli, arguments, message):
    result = cli(*arguments)
    assert result.exit_code != 0 and message in result.stderr


def test_a_grammars_error_begins_with_its_place(cli, tmp_path):
    grammar = tmp_path / "a.gram"
    grammar.write_text("public <a> = <b>;")
    result = cli("check", grammar)
    assert result.exit_code == 1 and result.stderr.startswith(f"{grammar}:1:14: error: ")


def test_new_offers_every_example(cli):
    offered = cli("new", "--help").stdout
    for grammar in resources.examples().glob("*/*.gram"):
        assert grammar.parent.name in offered


def test_new_overwrites_nothing(cli, tmp_path):
    (tmp_path / "main.py").write_text("mine")
    assert "already has main.py" in cli("new", tmp_path).stderr
    assert (
        "choose from call_router, home_assistant, lamp"
        in cli("new", tmp_path, "--example", "kettle").stderr
    )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("main.py", "mine")]


SLOW_TO_STOP = """
import sys, time
try:
    print("ready", flush=True)
    time.sleep(30)
except KeyboardInterrupt:
    time.sleep(0.5)
    sys.exit(7)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_run_py_lets_a_command_tidy_up_after_ctrl_c():
    code = f"import run, sys; sys.exit(run.hand_over([sys.executable, '-c', {SLOW_TO_STOP!r}]))"
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 7
