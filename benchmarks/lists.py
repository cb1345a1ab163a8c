"""`python -m benchmarks.lists`: a list that a board is given, against one that the host builds."""

import random
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click
import numpy as np
from anyascii import anyascii
from faker import Faker

from harklet_host import api, audio
from harklet_host.board.install import install
from harklet_host.board.link import connect
from harklet_host.compiler import grammar, lexicon
from harklet_host.compiler.lists.given import with_names
from harklet_host.emulator.pico import WholePico
from harklet_host.evaluation.replay import Replay, Step, score
from harklet_host.model.acoustic import Model

from .speech import Speech

_COUNTRIES = ("en_US", "en_US", "en_GB", "en_IE", "en_IN", "es_MX", "de_DE", "it_IT")
_VOICES = ("rms", "slt", "awb", "kal16")
_WORDS = ("yes", "no", "up", "down", "left", "right", "on", "off", "stop", "go")
_CALL = "public <call> = call <LIST:names> {name};"

_ON_A_PICO = """\
import gc, time, harklet
listener = harklet.listen("calls.hark", report=False)
names = {names!a}
for count in (100, 200, 200, 0):
    gc.collect()
    before, began = gc.mem_free(), time.ticks_ms()
    listener.set_list("names", names[:count])
    took_ms = time.ticks_diff(time.ticks_ms(), began)
    gc.collect()
    print(count, "full names:", took_ms, "ms; free heap from", before, "to", gc.mem_free())
print("done")
"""


@dataclass(frozen=True)
class Task:
    """`source` has a <LIST:names> that fills `slot`. Each clip is a name, and its scored sound."""

    title: str
    source: str
    slot: str
    names: list[str]
    clips: list[tuple[str, list[Step]]]


def people(count: int, surnames: bool, seed: int = 0) -> list[str]:
    """Made-up names from several countries. No two sound alike, which a grammar would refuse."""
    fakers = [Faker(country) for country in _COUNTRIES]
    for number, faker in enumerate(fakers):
        faker.seed_instance(len(fakers) * seed + number)
    rng = random.Random(seed)
    found: list[str] = []
    taken = {way for word in _WORDS for way in lexicon.pronounce(word)}
    while len(found) < count:
        faker = rng.choice(fakers)
        name = faker.first_name() + f" {faker.last_name()}" * surnames
        sounds = set(lexicon.respell(name))
        if not sounds & taken:
            taken |= sounds
            found.append(name)
    return found


@cache
def _table(source: str, model: str) -> bytes:
    return api.compile_grammar(grammar.loads(source), Model.load(model))


def _scored(samples: audio.Samples, model: str) -> list[Step]:
    return list(score(_table(_CALL, model), [samples]))


def _said(text: str, voice: str) -> audio.Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "said.wav"
        subprocess.run(["flite", "-voice", voice, "-t", anyascii(text), "-o", path], check=True)
        samples = np.pad(audio.read(path) / 2, audio.RATE // 4)
    return audio.to_samples(samples + np.random.default_rng(0).normal(0, 8, len(samples)))


def tasks(speech: Speech, model: str, size: int, seed: int) -> Iterator[Task]:
    others = people(size, surnames=False, seed=seed)
    clips = [
        ((clip.entry.slots or {}).get("word", ""), _scored(clip.samples, model))
        for clip in speech.clips("words")
        if "silence" not in Path(clip.entry.audio).name
    ]
    source = "public <word> = <LIST:names> {word};"
    yield Task("Real: ten words among names", source, "word", [*_WORDS, *others[10:]], clips)

    clips = [
        ((clip.entry.slots or {})["coffeeDrink"], _scored(clip.samples, model))
        for clip in speech.clips("orders")
    ]
    drinks = sorted({drink for drink, _ in clips} - {"latte", "espresso"})
    source = re.sub("<drink> = .*;", "<drink> = <LIST:names>;", speech.grammar("orders"))
    names = [*drinks, *others[len(drinks) :]]
    yield Task("Real: an order's drink among names", source, "coffeeDrink", names, clips)

    for title, surnames in (("given names", False), ("full names", True)):
        names = people(2 * size, surnames, seed)
        listed, strangers = names[:size], names[size:]
        if surnames:  # half of the strangers share a listed person's first name or surname
            for n in range(size // 2):
                ours, theirs = listed[n].split(" ", 1), strangers[n].split(" ", 1)
                strangers[n] = f"{ours[0]} {theirs[1]}" if n % 2 else f"{theirs[0]} {ours[1]}"
        clips = [
            (name, _scored(_said(f"call {name}", _VOICES[n // 2 % len(_VOICES)]), model))
            for n, name in enumerate((listed + strangers)[:: speech.every])
        ]
        yield Task(f"Synthetic: {title}", _CALL, "name", listed, clips)


def built_on_the_host(task: Task, model: str) -> bytes:
    rule = " | ".join(f'"{name}"' for name in task.names)
    return _table(task.source.replace("<LIST:names>", "<names>") + f"<names> = {rule};", model)


def given_on_the_board(task: Task, model: str) -> bytes:
    return with_names(_table(task.source, model), {"names": task.names})


def shares(task: Task, table: bytes) -> tuple[float, float, float]:
    """Of the listed names, those right and those wrong; and of the others, those accepted."""
    right = wrong = accepted = 0
    for name, steps in task.clips:
        heard = [command.slots.get(task.slot) for command in Replay(table).hear(steps)]
        if name in task.names:
            right += heard == [name]
            wrong += heard not in ([], [name])
        else:
            accepted += bool(heard)
    listed = sum(name in task.names for name, _ in task.clips)
    return right / listed, wrong / listed, accepted / max(len(task.clips) - listed, 1)


def time_on_a_pico(uf2: Path, names: Sequence[str]) -> Iterator[str]:
    with WholePico(uf2, [np.zeros(audio.RATE, np.int16)]) as pico:  # noqa: SIM117
        with tempfile.TemporaryDirectory() as folder, connect(str(pico.port)) as link:
            calls, main = Path(folder) / "calls.gram", Path(folder) / "main.py"
            calls.write_text(_CALL)
            main.write_text(_ON_A_PICO.format(names=list(names)))
            install(link, [calls], main=main)
            link.restart()
            while (line := link.read_line(float("inf")).strip()) != "done":
                if "Error" in line:
                    raise click.ClickException(f"the Pico stopped with {line}")
                if "names" in line:
                    yield line


@click.command(context_settings={"show_default": True})
@click.option("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
@click.option("--model", default="small")
@click.option("--names", "size", type=click.IntRange(20, 200), default=200, help="In each list.")
@click.option("--seed", default=0, help="Of the names.")
@click.option("--uf2", type=Path, help="Time `set_list` on a whole emulated Pico instead.")
def main(data: Path, model: str, size: int, seed: int, uf2: Path | None) -> None:
    """Each cell is the board's share, then the host's. The synthetic voices need flite."""
    if uf2:
        for line in time_on_a_pico(uf2, people(200, surnames=True, seed=seed)):
            click.echo(line)
        return
    click.echo("| speech | listed, and not | right | wrong name | unlisted, but accepted |")
    click.echo("|---|---|---|---|---|")
    for task in tasks(Speech(data), model, size, seed):
        tables = given_on_the_board(task, model), built_on_the_host(task, model)
        pairs = zip(*(shares(task, table) for table in tables), strict=True)
        cells = " | ".join(f"{100 * board:.1f} / {100 * host:.1f}" for board, host in pairs)
        listed = sum(name in task.names for name, _ in task.clips)
        click.echo(f"| {task.title} | {listed:,}, {len(task.clips) - listed} | {cells} |")


if __name__ == "__main__":
    main()
