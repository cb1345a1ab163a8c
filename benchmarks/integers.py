"""`python -m benchmarks.integers`: do ranges give the right integers on the real speech of AN4?"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.summary import share

from .engines import Harklet
from .speech import NUMBER_WORDS, Clip, Speech

_VALUES = dict(zip(NUMBER_WORDS.split(), (0, *range(20), *range(20, 100, 10)), strict=False))


def _digits(text: str) -> str:
    """As a typist would take them down: "twelve thirty three" is 1233. Empty for other words."""
    words = text.removeprefix("enter ").split()
    if not all(word in _VALUES for word in words):
        return ""
    spaced = " ".join(str(_VALUES[word]) for word in words)
    return re.sub(r"\b([2-9])0 ([1-9])\b", r"\1\2", spaced).replace(" ", "")


def _digit_list(text: str) -> list[int] | None:
    digits = _digits(text)
    one_each = digits and all(_VALUES.get(word, 0) < 10 for word in text.split())
    return [int(digit) for digit in digits] if one_each else None


def _one_number(text: str) -> int | None:
    return int(_digits(text)) if re.fullmatch(r"[1-9]\d{0,4}", _digits(text)) else None


TASKS: dict[str, Callable[[str], object]] = {
    "((0..9) {n})+": _digit_list,
    "(0..99999) {n}": _one_number,
    "<DIGITS:1..10> {n}": _digits,
}


def hear(engine: Harklet, speech: Speech, form: str) -> list[Outcome]:
    """Every clip whose transcript the form can hold, labelled from that transcript."""
    clips: list[Clip] = []
    for clip in speech.clips("an4"):
        if value := TASKS[form](str(clip.entry.text)):
            entry = replace(clip.entry, intent="number", slots={"n": value})
            clips.append(replace(clip, entry=entry))
    return engine.hear(f"public <number> = [enter] {form};", clips)


@click.command(context_settings={"show_default": True})
@click.option("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
@click.option("--model", default="small")
@click.option("--faults", is_flag=True, help="List each clip that is not right.")
def main(data: Path, model: str, faults: bool) -> None:
    """A clip is right if it gives one command, with exactly the integers that were said."""
    for form in TASKS:
        outcomes = hear(Harklet(model), Speech(data), form)
        failed = [outcome for outcome in outcomes if not outcome.is_right()]
        missed = sum(not outcome.commands for outcome in failed)
        right = share(len(outcomes) - len(failed), len(outcomes))
        click.echo(f"`{form}`: {right} right, {len(failed) - missed} wrong, {missed} missed")
        for outcome in failed if faults else ():
            heard, rejected = ([c.text for c in cs] for cs in (outcome.commands, outcome.rejected))
            click.echo(f"  {outcome.entry.text}: heard {heard}, rejected {rejected}")


if __name__ == "__main__":
    main()
