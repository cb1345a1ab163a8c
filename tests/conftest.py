"""Fixtures for the test speech, which lies beside the repository, and for outside tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import settings

from harklet_host import audio, resources
from harklet_host.cli import main

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


# Between them they have every phone.
SENTENCES = [
    "the quick brown fox jumps over the lazy dog",
    "she sells fresh fish by the shore",
    "a young boy enjoys the usual measure of joy",
    "turn the big wheel left and then right",
    "my mother thinks that nothing is worth so much",
    "please put the good book on the table",
    "we can not stop the clock at seven or eight",
    "how now said the cow in the south",
    "open the gate and close the door behind you",
    "a little light came off the lamp",
    "five or six children were singing in church",
    "go up the hill and down the other side",
    "yes it was very cold in the garage today",
    "no one knew what the judge would choose",
]


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test may find this computer's speech bank. Compiled kernels are shared."""
    kernels, folder = resources.cache() / "kernels", tmp_path_factory.mktemp("cache")
    kernels.mkdir(parents=True, exist_ok=True)
    (folder / "kernels").symlink_to(kernels)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARKLET_CACHE", str(folder))
        patch.delenv("HARKLET_CORPORA", raising=False)
        yield folder


@pytest.fixture
def empty_cache(own_cache, tmp_path, monkeypatch):
    """For a test that makes a speech bank, which later tests must not find."""
    (folder := tmp_path / "cache").mkdir()
    (folder / "kernels").symlink_to(own_cache / "kernels")
    monkeypatch.setenv("HARKLET_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def tiny_corpora(tool, tmp_path_factory):
    """Three minutes of synthetic speech by four voices, in LibriSpeech's layout."""
    root = tmp_path_factory.mktemp("corpora")
    for speaker, voice in enumerate(["rms", "slt", "awb", "kal16"], 1):
        folder = root / f"LibriSpeech/dev-clean/{speaker}/1"
        folder.mkdir(parents=True)
        lines = []
        for number, text in enumerate(SENTENCES):
            wav = folder / f"{speaker}-1-{number}.wav"
            subprocess.run([tool("flite"), "-voice", voice, "-t", text, "-o", wav], check=True)
            soundfile.write(wav.with_suffix(".flac"), audio.read(wav), audio.RATE)
            wav.unlink()
            lines.append(f"{wav.stem} {text.upper()}\n")
        (folder / f"{speaker}-1.trans.txt").write_text("".join(lines))
    return root


def _lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of test speech, grammars and audio formats."""
    folder = Path(os.environ.get("HARKLET_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "speech").is_dir():
        _lacking(f"the test data in {folder}")
    return folder


@pytest.fixture(scope="session")
def tool():
    """`tool("micropython")` gives a program's path. Without it, a test skips, but fails in CI."""
    return lambda name: shutil.which(name) or _lacking(name)


@pytest.fixture(scope="session")
def cli():
    """`cli("build", path)` runs the command in this process. A traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


@pytest.fixture(scope="session")
def linked_firmware(tmp_path_factory):
    """A folder from which the desktop's MicroPython can import harklet, with its own names."""
    from harklet_host.toolchain import native

    folder = tmp_path_factory.mktemp("lib")
    (folder / "harklet").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARKLET_KEEP_NAMES", "1")
        for path, code in native.compile_firmware("x64").items():
            (folder / path).write_bytes(code)
    return folder
