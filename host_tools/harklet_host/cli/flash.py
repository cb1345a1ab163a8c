"""`harklet flash`"""

import shlex

import click

from harklet_host.cli import board_options, options
from harklet_host.errors import HarkletError


@click.command()
@click.argument("grammars", metavar="GRAMMAR...", nargs=-1, required=True)
@board_options.port
@click.option("--main", metavar="FILE", help="Your program, to run at power-up as main.py.")
@board_options.attached_board
@options.model
@board_options.pins
def command(
    grammars: tuple[str, ...],
    port: str | None,
    main: str | None,
    board: str | None,
    model: str | None,
    **pins: str | None,
) -> None:
    """Install the firmware and grammars on a board: lamp.gram becomes /lamp.hark.

    The board remembers its pins. Without --main it listens for the first GRAMMAR at power-up,
    unless it has a main.py of yours, which is left alone.
    """
    for grammar in grammars:
        if grammar.endswith(".py"):
            raise click.UsageError(f"{grammar} is a program; give it as --main {grammar}")
    from harklet_host.board.install import install, startup_failure
    from harklet_host.board.link import connect
    from harklet_host.board.wiring import describe
    from harklet_host.compiler.building import is_table
    from harklet_host.compiler.tuned import path_beside

    with connect(port) as link:
        done = install(
            link,
            grammars,
            main=main,
            board=board,
            model=model,
            pins=board_options.given_pins(pins),
            report=options.tell,
        )
        failure = startup_failure(link)
    if failure and done.main == "default":
        raise HarkletError(f"the files are in place, but the board stops:\n{failure}")
    count = len(done.copied)
    copied = f"{count} file{'s' * (count > 1)} copied" if count else "nothing had changed"
    click.echo(f"{done.profile.title} at {link.port} has {', '.join(done.tables)} ({copied}).")
    notes = [f"Microphone: {describe(done.pins)}."]
    untuned = [
        grammar
        for grammar in grammars
        if not is_table(grammar) and not path_beside(grammar, done.profile.model).exists()
    ]
    if untuned and model is None:
        tune = shlex.join(["harklet", "tune", untuned[0], "--board", board or done.profile.name])
        notes.append(f"For fewer errors, run `{tune}` once, and flash again.")
    if done.backup:
        notes.append(f"The main.py that was there is now {done.backup}.")
    if done.main == "kept":
        notes.append(
            f"Your main.py was left as it is. It can call harklet.listen({done.tables[0]!r}), "
            "or be replaced with --main FILE."
        )
    if failure:  # not an error: the program may need a file that is copied next
        notes.append(
            f"Its main.py stops at once:\n{failure}\n"
            "Mend it and flash again, or copy a file that it lacks with `mpremote cp FILE :`."
        )
    elif done.main != "kept":
        notes.append(f"Watch it with `harklet monitor{' --port ' + port if port else ''}`.")
    click.echo("\n".join(notes), err=True)
