"""Prints the emulated figures of docs/performance.md: `python -m benchmarks.speed FOLDER`."""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from harklet_host import api, audio, grammar, profiles
from harklet_host.bench.measure import Measurement, measure
from harklet_host.bench.report import describe
from harklet_host.evaluation.noise import Noise
from harklet_host.lexicon import dictionary

SNR_DB = 15
_MICROPHONE_NOISE = 8  # LSB, an INMP441's own


def noisy_orders(shared: Path, count: int) -> list[audio.Samples]:
    noise = Noise(audio.read(shared / "speech/kitchen.flac"), SNR_DB)
    clips = sorted((shared / "speech/orders").glob("*.flac"))[:count]
    return [noise.add_to(audio.read(clip)) for clip in clips]


def quiet_room(seconds: float) -> audio.Samples:
    hiss = np.random.default_rng(0).normal(0, _MICROPHONE_NOISE, round(seconds * audio.RATE))
    return audio.to_samples(hiss)


def names_table(count: int, board: str) -> bytes:
    """Any one of that many names, each of which may begin in any step."""
    words = dict(dictionary.entries())
    by_sound = {
        ways[0]: word
        for word, ways in words.items()
        if word.isalpha() and len(word) > 4 and len(ways) == 1 and f"{word}'s" in words
    }
    names = np.random.default_rng(0).permutation(sorted(by_sound.values()))[:count]
    source = f"public <call> = [call] ({' | '.join(names)}) {{name}};"
    return api.compile_grammar(grammar.loads(source, "names"), api.choose_model(board, None))


def _cases(shared: Path, clips: int) -> Iterator[tuple[str, str, Measurement]]:
    orders, speech = shared / "grammars/orders.gram", noisy_orders(shared, clips)
    for board in ("pico", "pico2", "esp32"):
        profile, table = profiles.load(board), api.build(orders, board)
        yield board, "orders", measure(table, speech, profile, with_plain=board == "pico")
        yield board, "a quiet room", measure(table, [quiet_room(60)], profile, with_plain=False)
    for board in ("pico", "pico2"):
        for count in (100, 1000):
            table, profile = names_table(count, board), profiles.load(board)
            yield board, f"{count:,} names", measure(table, speech, profile, with_plain=False)


@click.command()
@click.argument("shared", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--clips", default=10, show_default=True, help="How many orders to hear.")
def main(shared: Path, clips: int) -> None:
    """SHARED is the folder of test speech and grammars."""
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
            details.append(describe(found, profiles.load(board)))
    click.echo("\n" + "\n\n".join(details))


if __name__ == "__main__":
    main()
