"""`harklet evaluate`"""

import json

import click

from ..errors import HarkletError
from . import options


@click.command()
@options.grammar
@click.argument("listing", metavar="MANIFEST")
@options.board
@options.model
@options.sensitivity
@click.option("--noise", "noise_file", metavar="FILE", help="Add a random stretch of this to each.")
@click.option("--snr", type=options.Number(-30, 100), metavar="DB", help="Speech over noise.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the stretches of noise.")
@click.option("--errors", is_flag=True, help="List each recording that went wrong.")
@click.option("--plot", metavar="X.png", help="Draw misses against false accepts.")
@options.as_json
def command(
    grammar: str,
    listing: str,
    board: str,
    model: str | None,
    sensitivity: float,
    noise_file: str | None,
    snr: float | None,
    seed: int,
    errors: bool,
    plot: str | None,
    as_json: bool,
) -> None:
    """Measure GRAMMAR, or a built table, on labelled recordings.

    Each line of MANIFEST is a JSON object: "audio", then what is known of "intent" (null where
    nothing may be recognised), "slots" and "text".
    """
    if (noise_file is None) != (snr is None):
        raise click.UsageError("--noise and --snr go together")
    from tqdm import tqdm

    from .. import api, audio, manifest
    from ..evaluation.noise import Noise
    from ..evaluation.outcomes import check_labels, hear_entry
    from ..evaluation.summary import mistakes, summarize

    entries = manifest.read(listing)
    if plot:
        from ..evaluation.tradeoff import picture_format, plot_tradeoff

        picture_format(plot)
        if not any(entry.intent for entry in entries):
            raise HarkletError(f'a plot needs recordings with an "intent", and {listing} has none')
    table = api.build(grammar, board, model, report=options.tell)
    for warning in check_labels(table, entries):
        options.tell(warning)
    noise = Noise(audio.read(noise_file), snr, seed) if noise_file and snr is not None else None
    progress = tqdm(entries, unit="clip", leave=False, disable=None)
    outcomes = [hear_entry(table, entry, noise, sensitivity) for entry in progress]
    summary = summarize(outcomes)
    wrong = list(mistakes(outcomes)) if errors else []
    if as_json:
        click.echo(json.dumps(summary.as_dict() | ({"errors": wrong} if errors else {})))
    else:
        click.echo("\n".join([*wrong, *summary.lines()]))
    if plot:
        setting = "the default" if sensitivity == 0.5 else f"sensitivity {sensitivity}"
        plot_tradeoff(outcomes, plot, setting)
