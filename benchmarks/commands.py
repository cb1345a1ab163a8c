"""`python -m benchmarks.commands` times the commands and the API, on small and large inputs.

Each runs in a process of its own. The figures are its CPU time and peak memory, with those of the
virtual board left out. It needs Linux, and MicroPython for the virtual board.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import click
import numpy as np

from harklet_host import api, audio, resources
from harklet_host.compiler.lexicon import dictionary
from harklet_host.emulator.virtual import VirtualBoard

LAMP = resources.examples() / "lamp"
# Reports on the process itself: the peak that `wait4` gives starts from its parent's.
_MEASURED = """
import atexit, sys, time
def report():
    peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print(time.process_time(), int(peak.split()[1]) / 1000, file=sys.stderr)
atexit.register(report)
"""
_COMMAND = "from harklet_host.cli import main; main()"
_SYLLABLES = [c + v for c in "bdfghjklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "el")]


def prose(words: list[str], size: int, rng: random.Random) -> str:
    """Words drawn by Zipf's law. With no syntax, it has more n-grams than real prose."""
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sentences: list[str] = []
    while size > 0:
        said = rng.choices(words, cum_weights=weights, k=rng.randint(4, 25))
        sentences.append(" ".join(said).capitalize() + rng.choice((". ", ". ", "? ", ".\n\n")))
        size -= len(sentences[-1])
    return "".join(sentences)


def make_inputs(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    known = [word for word, _ in dictionary.entries() if word.isalpha()]
    words = sorted(rng.sample(known, 50_000), key=lambda word: len(word) + 6 * rng.random())
    invented = list(dict.fromkeys("".join(rng.choices(_SYLLABLES, k=4)) for _ in range(21_000)))
    for name, names in {
        "1000": invented[:1000],
        "9000": invented[:9000],
        "20000": invented[:20_000],
        "known": words[-20_000:],
    }.items():
        (folder / f"{name}.gram").write_text(f"public <call> = call ({' | '.join(names)}) {{who}};")
    (folder / "short.txt").write_text(prose(words, 10_000, rng))
    (folder / "long.txt").write_text(prose(words, 10_000_000, rng))
    (folder / "lamp.gram").write_bytes((LAMP / "lamp.gram").read_bytes())
    (folder / "lamp.hark").write_bytes(api.build(folder / "lamp.gram"))
    clip = audio.read(LAMP / "dim_the_lamp.flac")
    audio.write(folder / "clip.wav", clip)
    audio.write(folder / "word.wav", np.pad(clip[: audio.RATE * 8 // 10], audio.RATE // 2))
    for name, seconds in (("minute.wav", 55), ("long.wav", 600)):
        signal = np.resize(np.pad(clip, (0, 2 * audio.RATE)), seconds * audio.RATE)
        hiss = np.random.default_rng(seed).normal(0, 30, len(signal))
        audio.write(folder / name, audio.resample(audio.to_samples(signal + hiss), 1, 3), 48000)
    entry = json.dumps({"audio": "clip.wav", "intent": "dim", "slots": {"level": 75}}) + "\n"
    (folder / "1.jsonl").write_text(entry)
    (folder / "300.jsonl").write_text(entry * 300)
    used = json.dumps({"intent": "switch", "text": "turn on the lamp"}) + "\n"
    (folder / "usage.log").write_text(used * 100_000)


def cases() -> Iterator[tuple[str, str]]:
    """A title, and a command's arguments or a line of Python. The board's port is `port`."""
    large = "--board pico2 --model small"
    yield "`--help`", "--help"
    yield "`new`", "new project"
    for command in ("check", "build"):
        yield f"`{command}`, the lamp", f"{command} lamp.gram"
        yield f"`{command}`, 1,000 invented names", f"{command} 1000.gram {large}"
    yield "`build`, 9,000 invented names", f"build 9000.gram {large}"
    yield "`build`, 20,000 invented names", f"build 20000.gram {large}"
    yield "`build`, 20,000 dictionary words", f"build known.gram {large}"
    yield "`build --usage`, 100,000 lines", "build lamp.gram --usage usage.log -o used.hark"
    yield "`build --text`, 10 KB", "build --text short.txt --board pico2"
    yield "`build --text`, 10 MB", "build --text long.txt --board pico2"
    yield "`recognize`, 2 s", "recognize lamp.gram clip.wav"
    yield "`recognize`, 10 minutes at 48 kHz", "recognize lamp.gram long.wav"
    yield "`explain`, 2 s", "explain lamp.gram clip.wav"
    yield "`explain`, 55 s", "explain lamp.gram minute.wav"
    yield "`evaluate`, 1 clip", "evaluate lamp.gram 1.jsonl"
    yield "`evaluate`, 300 clips", "evaluate lamp.gram 300.jsonl"
    yield "`pronounce`, 2 takes", "pronounce zorp word.wav word.wav"
    yield "`pronounce`, 10 takes", "pronounce zorp" + " word.wav" * 10
    yield "`mic`, 1 s", "mic --seconds 1 --port port"
    yield "`mic`, 60 s", "mic --seconds 60 --port port"
    yield "`flash`, the lamp", "flash lamp.gram --port port"
    yield "`flash`, and 1,000 names", f"flash lamp.gram 1000.gram {large} --port port"
    yield "`monitor`, 1 command", "monitor --count 1 --port port"
    yield "`monitor`, 20 commands", "monitor --count 20 --port port"
    host = "import harklet_host as h; from harklet_host import audio; "
    yield "`build()`, the lamp 100 times", host + "[h.build('lamp.gram') for _ in range(100)]"
    for count in (1, 300):
        calls = f"[h.recognize('lamp.hark', 'clip.wav') for _ in range({count})]"
        yield f"`recognize()`, {count} of 2 s", host + calls
    yield (
        "`audio.read()`, 5,000 of 2 s",
        host + "[len(audio.read('clip.wav')) for _ in range(5000)]",
    )
    yield "`audio.read()`, 10 minutes at 48 kHz", host + "audio.read('long.wav')"


def measure(case: str, folder: Path) -> tuple[float, float, bool]:
    """CPU seconds, peak megabytes, and whether it succeeded."""
    code, arguments = (case, []) if case.startswith("import") else (_COMMAND, case.split())
    done = subprocess.run(
        [sys.executable, "-c", _MEASURED + code, *arguments],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if "Traceback" in done.stderr or done.returncode not in (0, 1):
        raise click.ClickException(done.stderr)
    seconds, megabytes = map(float, done.stderr.split()[-2:])
    return seconds, megabytes, not done.returncode


@click.command()
@click.option("--only", default="", help="Run the cases whose title holds this.")
@click.option("--seed", default=0, help="Draws other names and texts.")
def main(only: str, seed: int) -> None:
    """Print a table of CPU time and peak memory."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_inputs(folder, seed)
        measure("recognize lamp.gram clip.wav", folder)  # the first run compiles the kernels
        print("| what | CPU, s | memory, MB |\n|---|---|---|")
        with VirtualBoard([folder / "clip.wav"], board="pico2", port=folder / "port", speed=20):
            for title, case in cases():
                if only in title:
                    seconds, megabytes, succeeded = measure(case, folder)
                    title += "" if succeeded else ": refused"
                    print(f"| {title} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
