"""`python -m benchmarks.accuracy` prints every figure that depends on a model, as Markdown."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
from matplotlib.figure import Figure

from .engines import Engine, Harklet
from .figures import COMPARED, HARKLET_ONLY, Setting
from .speech import Speech
from .sphinx import PocketSphinx
from .tuned import Tuned

ROOT = Path(__file__).resolve().parents[1]
SPHINX_MEMORY = ROOT / "build/pocketsphinx.json"
FIGURES = [*COMPARED, *HARKLET_ONLY]

_existing = click.Path(exists=True, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--data", type=_existing, default=ROOT.parent / "shared", help="The test speech.")
@click.option("--model", "models", multiple=True, default=("small", "large"), help="Repeatable.")
@click.option(
    "--tuned", is_flag=True, help="Tune each model to each grammar first. It takes hours."
)
@click.option("--only", multiple=True, type=click.Choice(FIGURES), help="Repeatable.")
@click.option("--sphinx/--no-sphinx", default=True, help="Measure PocketSphinx too.")
@click.option("--snr", "snrs_db", multiple=True, default=(24, 15, 6), help="In dB. Repeatable.")
@click.option("--draws", type=click.IntRange(1), default=3, help="Of noise, for each order.")
@click.option("--every", type=click.IntRange(1), default=1, help="Use one clip in so many.")
@click.option("--background", type=_existing, help="Other speech: a TSV with a path column.")
@click.option("--noise", type=_existing, help="A folder of noise and music.")
@click.option("--hours", default=math.inf, help="The most of each to hear.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw orders against noise.")
def main(
    data: Path,
    models: Sequence[str],
    tuned: bool,
    only: Sequence[str],
    sphinx: bool,
    snrs_db: Sequence[int],
    draws: int,
    every: int,
    background: Path | None,
    noise: Path | None,
    hours: float,
    plot: Path | None,
) -> None:
    """Measure models on the firmware's code, at its default settings."""
    if plot and only and "orders" not in only:
        raise click.UsageError("--plot needs the orders figure")
    if "false_alarms" in only and not (background or noise):
        raise click.UsageError("false_alarms needs --background or --noise")
    setting = Setting(Speech(data, every), snrs_db, draws, background, noise, hours)
    engines: list[Engine] = [(Tuned if tuned else Harklet)(model) for model in models]
    if sphinx:
        engines.append(PocketSphinx(SPHINX_MEMORY))
    print("| figure |", " | ".join(engine.name for engine in engines), "|")
    print("|---" * (1 + len(engines)) + "|")
    for figure in only or FIGURES:
        rows = _measure(figure, engines, setting)
        for name, values in rows.items():
            cells = (values.get(engine.name, "") for engine in engines)
            print(f"| {name} |", " | ".join(cells), "|", flush=True)
        if plot and figure == "orders":
            _plot(rows, plot)


def _measure(figure: str, engines: list[Engine], setting: Setting) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for engine in engines:
        if figure in COMPARED:
            measured = COMPARED[figure](engine, setting)
        elif isinstance(engine, Harklet):
            measured = HARKLET_ONLY[figure](engine, setting)
        else:
            continue
        for name, value in measured:
            click.echo(f"{engine.name}: {name}: {value}", err=True)
            rows[name][engine.name] = value
    return rows


def _plot(rows: dict[str, dict[str, str]], path: Path) -> None:
    exact = {name.split(", ")[-1]: values for name, values in rows.items() if "exact" in name}
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for engine in exact["clean"]:
        percents = [float(values[engine].removesuffix(" %")) for values in exact.values()]
        axes.plot(list(exact), percents, "o-", label=engine)
    axes.set_xlabel("speech over kitchen noise")
    axes.set_ylabel("orders with exactly the right slots, %")
    axes.set_ylim(top=100)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    main()
