"""The snippets in the README and the docs, run as a reader would."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from harklet_host import audio
from harklet_host.board import ports
from harklet_host.cli import main
from harklet_host.compiler import profiles
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.toolchain import native
from virtual_boards import LAMP, ON, run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "examples/README.md"]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [code for language, code in found if language in languages]


def commands(page):
    """The arguments of each `harklet` line, up to any redirection."""
    text = "".join(blocks(page, "sh", "text", "bash", "console", "")).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?harklet ([^>|\n]*)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


def python_snippets(on_the_host):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page, "python"))
        if ("harklet_host" in code) == on_the_host
    ]


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    """A folder from `harklet new`, with the checkout's examples beside it."""
    assert cli("new", tmp_path).exit_code == 0
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", python_snippets(on_the_host=True))
def test_host_code_runs(code, project):
    exec(code, {})


@pytest.mark.parametrize("code", python_snippets(on_the_host=False))
def test_board_code_compiles_and_if_it_is_for_the_lamp_hears_it(code, tmp_path):
    (tmp_path / "snippet.py").write_text(code, "utf-8")
    native.compile_module(tmp_path / "snippet.py", "armv6m")
    if "lamp.hark" not in code:
        return
    files = {"speech.raw": audio.read(ON).tobytes()} if "speech.raw" in code else {}
    result = run(code, ON, files=files)
    assert "turn on the lamp" in [said["text"] for said in result.commands] + result.printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_and_links_exist(page):
    for name, *arguments in commands(page):
        command = main.get_command(click.Context(main), name)
        assert command, name
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in arguments if re.fullmatch(r"--?[a-z][\w-]*", word)} <= options
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_getting_started_and_troubleshooting_from_top_to_bottom(
    cli, tmp_path, monkeypatch, tiny_corpora, empty_cache
):
    started, troubleshooting = (
        ROOT / f"docs/{n}.md" for n in ("getting-started", "troubleshooting")
    )
    new, *steps = commands(started) + commands(troubleshooting)
    monkeypatch.chdir(tmp_path)
    assert cli(*new).exit_code == 0
    monkeypatch.chdir("lamp")
    monkeypatch.setenv("HARKLET_CORPORA", str(tiny_corpora))
    briefly = {"monitor": ["--count", 1], "tune": ["--minutes", 0.02]}
    printed, flashed = {}, []
    with VirtualBoard([ON], speed=20) as virtual:
        monkeypatch.setattr(ports, "choose", lambda port: str(virtual.port))
        for name, *arguments in steps:
            if name != "listen":  # there is nobody to speak
                result = cli(name, *arguments, *briefly.get(name, []))
                assert result.exit_code == 0, result.stderr
                printed[name] = result.stdout
                flashed += [result.stderr] * (name == "flash")
    assert "harklet tune lamp.gram" in flashed[0] and "harklet tune" not in flashed[1]
    assert "Using lamp.small.model" in flashed[1]
    for name in ("recognize", "monitor", "explain"):
        assert '"turn on the lamp"' in printed[name]
    assert blocks(started, "jsgf")[0] in LAMP.read_text()
    assert blocks(started, "python")[0] in Path("main.py").read_text()


def test_the_profile_shown_is_the_picos():
    [shown] = blocks(ROOT / "docs/boards.md", "toml")
    assert profiles.Profile(name="pico", **tomllib.loads(shown)) == profiles.load("pico")
