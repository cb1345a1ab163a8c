"""`python -m benchmarks.decisions [MODEL]...`: wrong commands, and what refusing them costs.

It needs flite, espeak-ng and the speech bank. `benchmarks.accuracy` has false alarms and delays.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from harklet.recognizer import Recognizer
from harklet_host import api
from harklet_host.compiler import grammar
from harklet_host.compiler.building import compile_automaton
from harklet_host.evaluation.outcomes import Outcome, hear
from harklet_host.evaluation.summary import share

from . import near_misses
from .accuracy import ROOT
from .engines import Harklet
from .figures import Rows
from .speech import MISSING_WORDS, Speech
from .tuned import Tuned, default_bank

_BANDS = (0.5, 0.7, 0.85, 0.95, 1.01)
_ANSWERS = (("yes", "no"), ("on", "off"), ("up", "down"), ("left", "right"), ("stop", "go"))
_EACH, _CAREFUL = 18, 500


@cache
def missing_word_outcomes(engine: Harklet, speech: Speech) -> list[Outcome]:
    outcomes = []
    for word in MISSING_WORDS:
        clips = speech.clips("orders")
        clips = [c for c in clips if word in " ".join((c.entry.slots or {}).values()).split()]
        outcomes += engine.hear(speech.orders_lacking(word), clips)
    return outcomes


def missing_word(engine: Harklet, speech: Speech) -> Rows:
    outcomes = missing_word_outcomes(engine, speech)
    accepted = sum(bool(outcome.commands) for outcome in outcomes)
    yield "Real orders with a word that the grammar lacks, accepted", share(accepted, len(outcomes))


def one_word_away(engine: Harklet, speech: Speech) -> Rows:
    return _near_misses(engine, "Synthetic", near_misses.synthetic)


def spliced(engine: Harklet, speech: Speech) -> Rows:
    return _near_misses(engine, "Spliced", near_misses.spliced(default_bank()))


def _near_misses(engine: Harklet, voices: str, say: near_misses.Say) -> Rows:
    table, tried, accepted = cache(engine.table), Counter[str](), Counter[str]()
    for case in near_misses.cases(_EACH, _CAREFUL, say):
        texts = [command.text for command in api.recognize(table(case.source), case.samples)]
        tried[case.kind] += 1
        accepted[case.kind] += (
            texts == [case.text] if case.kind in near_misses.RIGHT else any(texts)
        )
    for name, kinds in {
        "sentences one word from a command, accepted": near_misses.WRONG,
        **{f"of those, {kind.replace('_', ' ')}": [kind] for kind in near_misses.WRONG},
        "the same for a `<CAREFUL>` intent": [near_misses.CAREFUL],
        "true commands, right": [near_misses.TRUE],
        "true `<CAREFUL>` commands, right": [near_misses.TRUE_CAREFUL],
    }.items():
        counts = (sum(own[kind] for kind in kinds) for own in (accepted, tried))
        yield f"{voices} voices: {name}", share(*counts)


def lost(engine: Harklet, speech: Speech) -> Rows:
    """What the refusing paths cost, beside a table that has none."""
    for name, source, clips in (
        ("Clean orders", speech.grammar("orders"), speech.clips("orders")),
        ("Orders in a room", speech.grammar("orders"), list(speech.orders_in_rooms(0))),
        ("Words", speech.grammar("words"), speech.clips("words")),
    ):
        automaton = grammar.loads(source, "benchmark").automaton
        plain = compile_automaton(automaton, engine.model_for(source))
        rights = (
            np.mean(
                [hear(table, clip.entry, [clip.samples], clip.rate).is_right() for clip in clips]
            )
            for table in (engine.table(source), plain)
        )
        yield f"{name} right; and with no refusing paths", "{:.1%}; {:.1%}".format(*rights)


def _chances(outcome: Outcome) -> Iterator[tuple[str, float, bool]]:
    slots = outcome.entry.slots or {}
    for command in outcome.commands:
        yield "Commands", command.confidence, Outcome(outcome.entry, [command]).is_right()
        for name, value in command.slots.items():
            yield "Slots", command.slot_confidence[name], slots.get(name) == value
        for word, *_, chance in command.words:  # only a slot's words have labels
            for name in (name for name, value in command.slots.items() if word in value.split()):
                yield "Slots' words", chance, word in slots.get(name, "").split()


def honesty(engine: Harklet, speech: Speech) -> Rows:
    """Over single words, orders at 15 and 6 dB, and orders with a word that the grammar lacks."""
    outcomes = engine.hear(speech.grammar("words"), speech.clips("words"))
    for snr_db in (15, 6):
        outcomes += engine.hear(speech.grammar("orders"), speech.noisy_orders(snr_db, 0))
    outcomes += missing_word_outcomes(engine, speech)
    given = defaultdict(list)
    for name, chance, is_right in (each for outcome in outcomes for each in _chances(outcome)):
        given[name].append((chance, is_right))
    for name, pairs in given.items():
        for low, high in pairwise(_BANDS):
            if band := [pair for pair in pairs if low <= pair[0] < high]:
                chance, right = np.mean(band, axis=0)
                value = f"{chance:.2f}; {right:.2f} of {len(band)}"
                yield f"{name} from {low}: mean confidence; share right", value


def narrowing(engine: Harklet, speech: Speech) -> Rows:
    """Ten words as ten intents. With `only`, each is asked for with its opposite alone."""
    table = engine.table("".join(f"public <{w}> = {w};" for pair in _ANSWERS for w in pair))
    clips = [clip for clip in speech.clips("words") if clip.entry.intent]
    for narrowed in (False, True):
        right = 0
        for clip in clips:
            word = (clip.entry.slots or {})["word"]
            recognizer = Recognizer(table)
            if narrowed:
                recognizer.only(*next(pair for pair in _ANSWERS if word in pair))
            heard = [*recognizer.feed(clip.samples), *recognizer.flush()]
            right += [command.intent for command in heard] == [word]
        yield f"A word right among {'two' if narrowed else 'ten'}", share(right, len(clips))


_PARTS = {
    own.__name__: own for own in (missing_word, one_word_away, spliced, lost, honesty, narrowing)
}


@click.command()
@click.argument("models", nargs=-1)
@click.option("--only", multiple=True, type=click.Choice(list(_PARTS)))
@click.option("--tuned", is_flag=True, help="Tune to each grammar first, which takes hours.")
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared")
def main(models: tuple[str, ...], only: tuple[str, ...], tuned: bool, data: Path) -> None:
    engines = [(Tuned if tuned else Harklet)(model) for model in models or ("small", "large")]
    print("| figure |", " | ".join(engine.name for engine in engines), "|")
    print("|---" * (1 + len(engines)) + "|")
    for part in only or _PARTS:
        columns = [dict(_PARTS[part](engine, Speech(data))) for engine in engines]
        for name in dict.fromkeys(name for column in columns for name in column):
            print(f"| {name} |", " | ".join(own.get(name, "") for own in columns), "|", flush=True)


if __name__ == "__main__":
    main()
