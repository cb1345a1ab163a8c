"""Fixtures for the test speech, which lies beside the repository, and for outside tools."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from harklet_host.cli import main

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
