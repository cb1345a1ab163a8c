"""`harklet evaluate`"""

import json

import click

from harklet_host.cli import model_options, options
from harklet_host.errors import HarkletError


@click.command()
@options.target
@click.argument("listing", metavar="[MANIFEST]", required=False)
@options.sensitivity
@options.pause
@options.noise
@options.snr
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the stretches of noise.")
@click.option("--errors", is_flag=True, help="List each recording that went wrong.")
@click.option("--plot", metavar="X.png", help="Draw misses against false accepts, or the estimate.")
@model_options.corpora
@model_options.yes
@options.as_json
def command(
    target: options.Target,
    listing: str | None,
    sensitivity: float,
    pause_ms: int | None,
    noise: str | None,
    snr: float | None,
    seed: int,
    errors: bool,
    plot: str | None,
    corpora: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Measure GRAMMAR, or a built table, on labelled recordings.

    Each line of MANIFEST is a JSON object: "audio", then what is known of "intent" (null where
    nothing may be recognised), "slots" and "text".

    With no MANIFEST it gives an estimate for each intent and slot, from spliced speech.
    """
    if listing is None:
        if noise or snr is not None or errors or seed or pause_ms:
            raise click.UsageError("--noise, --snr, --seed, --pause and --errors need a MANIFEST")
        _estimate(target, sensitivity, plot, corpora, yes, as_json)
        return
    if corpora or yes:
        raise click.UsageError("--corpora and --yes are for the estimate, so not for a MANIFEST")
    from tqdm import tqdm

    from harklet_host.evaluation import manifest
    from harklet_host.evaluation.outcomes import check_labels, hear_entry
    from harklet_host.evaluation.summary import mistakes, summarize, unchecked_slots

    added = options.read_noise(noise, snr, seed)
    entries = manifest.read(listing)
    if plot:
        from harklet_host.cli import pictures
        from harklet_host.evaluation.tradeoff import draw_tradeoff

        pictures.check_output(plot)
        if not any(entry.intent for entry in entries):
            raise HarkletError(f'a plot needs recordings with an "intent", and {listing} has none')
    table = target.table()
    for warning in check_labels(table, entries):
        options.tell(warning)
    progress = tqdm(entries, unit="clip", leave=False, disable=None)
    outcomes = [hear_entry(table, entry, added, sensitivity, pause_ms) for entry in progress]
    if unchecked := unchecked_slots(outcomes):
        options.tell(unchecked)
    summary = summarize(outcomes)
    wrong = list(mistakes(outcomes)) if errors else []
    if as_json:
        click.echo(json.dumps(summary.as_dict() | ({"errors": wrong} if errors else {})))
    else:
        click.echo("\n".join([*wrong, *summary.lines()]))
    if plot:
        setting = "the default" if sensitivity == 0.5 else f"sensitivity {sensitivity}"
        pictures.save(draw_tradeoff(outcomes, setting), plot)
        options.tell(f"The picture is {plot}.")


def _estimate(
    target: options.Target,
    sensitivity: float,
    plot: str | None,
    corpora: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    from harklet_host.cli import pictures
    from harklet_host.compiler import building
    from harklet_host.learning.tuning.estimate import estimate
    from harklet_host.learning.tuning.picture import draw_estimate
    from harklet_host.learning.tuning.trials import Trials

    if building.is_table(target.grammar):
        raise HarkletError(f"{target.grammar} is a built table; give a MANIFEST, or its grammar")
    if plot:
        pictures.check_output(plot)
    model = building.choose_model(target.board, target.model)
    subject = model_options.subject(target.grammar, None, target.board, model, target.lists)
    if target.model is None:
        model = building.tuned_for(subject.grammar, None, subject.profile, options.tell) or model
    table = subject.table(model)
    with model_options.compiling_notice():
        trials = Trials(subject, model_options.speech_bank(corpora, yes))
        found = estimate(table, trials, len(subject.automaton.intents), sensitivity=sensitivity)
    click.echo(json.dumps(found.as_dict()) if as_json else "\n".join(found.lines()))
    if plot:
        pictures.save(draw_estimate(found), plot)
    options.tell(f"The picture is {plot}." if plot else "For a picture, add --plot estimate.png")
