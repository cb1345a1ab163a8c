"""Runs Harklet from its checkout, with nothing installed but Python.

    python run.py COMMAND ...   is `harklet COMMAND ...`
    python run.py test ...      is `pytest ...`

The first run installs what they need into .venv, beside this file.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")


def install(extra: str) -> None:
    """Does nothing if it was done since the project's dependencies last changed."""
    project = (ROOT / "pyproject.toml").read_bytes()
    done = VENV / f"installed{extra}"
    if done.exists() and done.read_bytes() == project:
        return
    print(f"Installing into {VENV}; this takes a minute, once.", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extra}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. Mend that, and run this again.")
    done.write_bytes(project)


def hand_over(command: list[str]) -> int:
    """Ctrl-C is the command's to answer: `subprocess` would kill it before it had tidied up."""
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Harklet needs Python 3.11 or newer.")
    os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        return hand_over([PYTHON, "-m", "pytest", *arguments[1:]])
    install("")
    return hand_over([PYTHON, "-m", "harklet_host", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
