"""Prints the emulated figures of docs/performance.md: `python -m benchmarks.speed FOLDER`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from harklet_host import api, audio
from harklet_host.bench.measure import Measurement, measure
from harklet_host.bench.report import describe
from harklet_host.compiler import grammar, profiles
from harklet_host.compiler.lexicon import dictionary
from harklet_host.emulator import pico_check, tape
from harklet_host.evaluation.noise import Noise

SNR_DB = 15
_BOARDS = [("pico", "small"), ("pico2", "large"), ("esp32", "small"), ("esp32s3", "large")]
_BOARDS += [("esp32c3", "small")]
_MICROPHONE_NOISE = 8  # LSB, an INMP441's own


def noisy_orders(shared: Path, count: int) -> list[audio.Samples]:
    noise = Noise(audio.read(shared / "speech/kitchen.flac"), SNR_DB)
    clips = sorted((shared / "speech/orders").glob("*.flac"))[:count]
    return [noise.add_to(audio.read(clip)) for clip in clips]


def quiet_room(seconds: float) -> audio.Samples:
    hiss = np.random.default_rng(0).normal(0, _MICROPHONE_NOISE, round(seconds * audio.RATE))
    return audio.to_samples(hiss)


def common_names(count: int) -> list[str]:
    """Words that the dictionary also has a possessive of, no two of which sound the same."""
    words = dict(dictionary.entries())
    by_sound = {
        ways[0]: word
        for word, ways in words.items()
        if word.isalpha() and len(word) > 4 and len(ways) == 1 and f"{word}'s" in words
    }
    return list(np.random.default_rng(0).permutation(sorted(by_sound.values()))[:count])


def names_table(count: int, board: str) -> bytes:
    """Any one of that many names, each of which may begin in any step."""
    source = f"public <call> = [call] ({' | '.join(common_names(count))}) {{name}};"
    return api.compile_grammar(grammar.loads(source, "names"), api.choose_model(board, None))


def _cases(shared: Path, clips: int) -> Iterator[tuple[str, str, Measurement]]:
    orders, speech = shared / "grammars/orders.gram", noisy_orders(shared, clips)
    for board, model in _BOARDS:
        profile, table = profiles.load(board), api.build(orders, board="pico2", model=model)
        name = f"{board}, {model}"
        yield name, "orders", measure(table, speech, profile, with_plain=board.startswith("pico"))
        yield name, "a quiet room", measure(table, [quiet_room(60)], profile, with_plain=False)
    for board in ("pico", "pico2"):
        for count in (100, 1000):
            table, profile = names_table(count, board), profiles.load(board)
            yield board, f"{count:,} names", measure(table, speech, profile, with_plain=False)


def _against_the_whole_pico(shared: Path, uf2: str) -> str:
    """The whole Pico hears silence first, so `measure` does too, and has its cost taken off."""
    orders, clip = shared / "grammars/orders.gram", noisy_orders(shared, 1)[0]
    with tempfile.TemporaryDirectory() as folder:
        audio.write(Path(folder) / "order.wav", clip)
        whole = pico_check.measure(uf2, str(orders), [str(Path(folder) / "order.wav")])
    table, silence = api.build(orders), np.zeros(tape.LEAD_SAMPLES, np.int16)
    lead, both = (
        measure(table, blocks, profiles.load("pico"), with_plain=False)
        for blocks in ([silence], [silence, clip])
    )
    load = (both.load * both.seconds - lead.load * lead.seconds) / (both.seconds - lead.seconds)
    return (
        "| | load | worst_load | ram_bytes |\n|---|---|---|---|\n"
        f"| bench | {load:.3f} | {both.worst_load:.3f} | {both.ram_bytes:,} |\n"
        f"| whole Pico | {whole['load']} | {whole['worst_load']} | {whole['ram_bytes']:,} |\n"
        f"\nFrom import to listening: {whole['start_ms']} ms"
    )


@click.command()
@click.argument("shared", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--clips", default=5, show_default=True, help="How many orders to hear.")
@click.option("--uf2", help="A Pico's MicroPython: compare bench with a whole emulated Pico.")
def main(shared: Path, clips: int, uf2: str | None) -> None:
    """SHARED is the folder of test speech and grammars."""
    if uf2:
        click.echo(_against_the_whole_pico(shared, uf2))
        return
    click.echo(
        "| board | case | load | worst_load | ram_bytes | table_bytes |\n" + "|---" * 6 + "|"
    )
    details = []
    for board, case, found in _cases(shared, clips):
        click.echo(
            f"| {board} | {case} | {found.load:.3f} | {found.worst_load:.3f} "
            f"| {found.ram_bytes:,} | {found.table_bytes:,} |"
        )
        if case == "orders":
            details.append(describe(found, profiles.load(board.partition(",")[0])))
    click.echo("\n" + "\n\n".join(details))


if __name__ == "__main__":
    main()
