"""`harklet train`"""

from pathlib import Path

import click

from harklet_host.cli import model_options, options
from harklet_host.errors import HarkletError

_NETWORK = "It is a tuned network, which hears other voices, and English words beside yours."
_CLASSIC = "It is the classic scorer, which hears only the voices that taught it"
_NO_BANK = (
    ".\nA network would hear others too, but needs the speech bank. Train again with --download, "
    "which fetches about 1.3 GB once, or with --corpora FOLDER"
)


@click.command()
@click.argument("source", metavar="MANIFEST")
@model_options.output
@model_options.force
@options.board
@model_options.base
@click.option("--classic", is_flag=True, help="Make the small classic scorer, not a network.")
@model_options.kept_corpora
@click.option("--download", is_flag=True, help="Fetch the default speech, if there is no bank.")
@click.option("--work", metavar="DIR", help="For a recipe: its cache.  [default: X.work]")
def command(
    source: str,
    output: str,
    force: bool,
    board: str,
    model: str | None,
    classic: bool,
    corpora: str | None,
    download: bool,
    work: str | None,
) -> None:
    """Make a model of your own words, in any language, from about five takes of each.

    MANIFEST has a line like {"audio": "a.wav", "text": "lights on"} for each take. It may also be
    a folder that `harklet record` made, or one of folders named for what is said in them.

    The model is a network that hears other voices and English too, if the board has room and the
    speech bank of `harklet tune` is there. Otherwise it is the classic scorer.

    A .toml file in its place is the recipe of a shipped model, which needs corpora.
    """
    model_options.check_output(output, force)
    if Path(source).suffix.lower() == ".toml":
        _train_recipe(Path(source), corpora, work, Path(output))
        return
    if work:
        raise click.UsageError("--work is for a .toml recipe")
    if classic and (model or corpora or download):
        raise click.UsageError(
            "--model, --corpora and --download are for a network, so not for --classic"
        )
    from harklet_host.compiler import building, profiles
    from harklet_host.learning.bank_cache import kept_bank
    from harklet_host.learning.classic.training import train
    from harklet_host.learning.own_words.teaching import has_room, teach
    from harklet_host.learning.personal.takes import read_takes
    from harklet_host.learning.personal.vocabulary import checked_counts

    base, profile = building.choose_model(board, model), profiles.load(board)
    if base.units.own_words:
        raise HarkletError(
            f"{model} already has words of your own. Train on all the takes together, without "
            "--model; or, for a new voice, use harklet adapt"
        )
    takes = read_takes(source, as_written=True, report=options.tell)
    checked_counts(takes, lambda line: None)  # before a bank is made
    with model_options.compiling_notice():
        if classic or not has_room(profile, base):
            bank, why = None, "" if classic else f", as {profile.name} has no room for the network"
        elif download:
            bank, why = model_options.speech_bank(corpora, agreed=True), ""
        else:
            bank, why = kept_bank(corpora, options.tell), _NO_BANK
        trained = teach(takes, base, bank, options.tell) if bank else train(takes, options.tell)
    trained.model.save(output, overwrite=force)
    options.tell(
        f"Wrote {output}: {len(trained.model.units.own_words)} words from {len(takes)} takes, "
        f"{trained.model.size_bytes:,} bytes on a board."
    )
    options.tell(_NETWORK if bank else f"{_CLASSIC}{why}.")
    options.tell("\n".join(trained.lines()))
    options.tell(f"Try it: harklet listen GRAMMAR --model {output}")


def _train_recipe(path: Path, corpora: str | None, work: str | None, output: Path) -> None:
    if not path.is_file():
        raise HarkletError(f"there is no recipe {path}")
    if not corpora:
        raise click.UsageError("a recipe needs --corpora DIR, the folder that holds its corpora")
    if not Path(corpora).is_dir():
        raise HarkletError(f"there is no folder {corpora}; give the one that holds the corpora")
    from harklet_host.learning.shipped import pipeline
    from harklet_host.learning.shipped.recipe import Recipe

    cache = Path(work or output.with_suffix(".work"))
    pipeline.run(Recipe.read(path), Path(corpora), cache).save(output)
