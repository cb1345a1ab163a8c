"""`harklet train`"""

from pathlib import Path

import click

from harklet_host.cli import model_options, options
from harklet_host.errors import HarkletError


@click.command()
@click.argument("source", metavar="MANIFEST")
@model_options.output
@model_options.force
@click.option("--corpora", metavar="DIR", help="For a recipe: the folder of its corpora.")
@click.option("--work", metavar="DIR", help="For a recipe: its cache.  [default: X.work]")
def command(source: str, output: str, force: bool, corpora: str | None, work: str | None) -> None:
    """Make a model of your own words, in any language, from about five takes of each.

    MANIFEST has a line like {"audio": "a.wav", "text": "lights on"} for each take. It may also be
    a folder that `harklet record` made, or one of folders named for what is said in them.

    A .toml file in its place is the recipe of a shipped model, which needs corpora.
    """
    model_options.check_output(output, force)
    if Path(source).suffix.lower() == ".toml":
        _train_recipe(Path(source), corpora, work, Path(output))
        return
    if corpora or work:
        raise click.UsageError("--corpora and --work are for a .toml recipe")
    from harklet_host.learning.classic.training import train
    from harklet_host.learning.personal.takes import read_takes

    takes = read_takes(source, as_written=True, report=options.tell)
    with model_options.compiling_notice():
        trained = train(takes, options.tell)
    trained.model.save(output, overwrite=force)
    options.tell(
        f"Wrote {output}: {len(trained.model.units.lexicon or ())} words from {len(takes)} takes, "
        f"{trained.model.size_bytes:,} bytes on a board.\n"
        f"On takes held out in turn, some with noise added: {trained.recognised:.0%} recognised; "
        f"of other words, {trained.refused:.0%} refused.\n"
        f"Try it: harklet listen GRAMMAR --model {output}"
    )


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
