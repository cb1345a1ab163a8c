"""The figures. Each function yields rows of a name and a value, for one recogniser."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from harklet_host import audio
from harklet_host.evaluation.outcomes import Outcome, hear
from harklet_host.evaluation.replay import Replay, score
from harklet_host.evaluation.summary import share, summarize
from harklet_host.learning.scenes.muffling import muffle

from .engines import Engine, Harklet
from .speech import KEYWORDS, NUMBERS, PLACES, WAKE_PHRASES, Speech, drink_of, read_listing

Rows = Iterator[tuple[str, str]]
_SLOTS = ("(on | off)", "(up | down)", "(start | cancel)", "(kitchen | bedroom)", "(1..10)")
JOINED_SNR_DB = 15
TALKER_DB = 10
_STEPS_A_MINUTE = 2000


@dataclass(frozen=True)
class Setting:
    speech: Speech
    snrs_db: Sequence[int]
    draws: int
    background: Path | None
    noise: Path | None
    hours: float


def order_accuracy(engine: Engine, speech: Speech, snr_db: int | None, draws: int) -> list[float]:
    """Percent with exactly the right slots, and percent forgiving extra ones."""
    clips = speech.clips("orders")
    if snr_db is not None:
        clips = [clip for draw in range(draws) for clip in speech.noisy_orders(snr_db, draw)]
    summary = summarize(engine.hear(speech.grammar("orders"), clips))
    return [100 * right / summary.commands for right in (summary.exact, summary.with_extra_slots)]


def joined_outcomes(engine: Harklet, speech: Speech, draw: int) -> list[Outcome]:
    """One recogniser hears all the orders. A command counts for the clip that holds its middle."""
    clips = speech.joined_orders(JOINED_SNR_DB, draw)
    table = engine.table(speech.grammar("orders"))
    ends = np.cumsum([len(clip.samples) for clip in clips[:-1]]) / audio.RATE
    outcomes = [Outcome(clip.entry, []) for clip in clips]
    for command in hear(table, clips[0].entry, (clip.samples for clip in clips)).commands:
        outcomes[np.searchsorted(ends, (command.start + command.end) / 2)].commands.append(command)
    return outcomes


def orders(engine: Engine, setting: Setting) -> Rows:
    for snr_db in (None, *setting.snrs_db):
        exact, forgiving = order_accuracy(engine, setting.speech, snr_db, setting.draws)
        condition = "clean" if snr_db is None else f"{snr_db} dB"
        yield f"Orders, exact slots, {condition}", f"{exact:.1f} %"
        yield f"Orders, forgiving extra slots, {condition}", f"{forgiving:.1f} %"


def rooms(engine: Engine, setting: Setting) -> Rows:
    speech = setting.speech
    clips = (clip for draw in range(setting.draws) for clip in speech.orders_in_rooms(draw))
    yield "Orders in a room", _right(engine.hear(speech.grammar("orders"), clips))


def talker(engine: Engine, setting: Setting) -> Rows:
    speech, draws = setting.speech, range(setting.draws)
    clips = (clip for draw in draws for clip in speech.orders_beside_a_talker(TALKER_DB, draw))
    yield "Orders beside a talker", _right(engine.hear(speech.grammar("orders"), clips))
    for snr_db in 20, TALKER_DB:
        outcomes = engine.hear(speech.grammar("words"), speech.words_beside_a_talker(snr_db))
        yield f"The ten words beside a talker, {snr_db} dB", _right(outcomes)


def word_for_word(outcomes: Sequence[Outcome]) -> int:
    return sum([command.text for command in o.commands] == [o.entry.text] for o in outcomes)


def home(engine: Engine, setting: Setting) -> Rows:
    for name, where in ("home", "across a room"), ("home-near", "near"):
        outcomes = engine.hear(setting.speech.grammar(name), setting.speech.clips(name))
        yield f"Home commands, exact words, {where}", share(word_for_word(outcomes), len(outcomes))


def phone_numbers(engine: Engine, setting: Setting) -> Rows:
    name = "phone-numbers"
    outcomes = engine.hear(setting.speech.grammar(name), setting.speech.clips(name))
    yield "Telephone numbers, all ten digits", _right(outcomes)


def words(engine: Engine, setting: Setting) -> Rows:
    outcomes = engine.hear(setting.speech.grammar("words"), setting.speech.clips("words"))
    yield "Words, twelve classes", _right(outcomes)
    yield "Words, the ten", _right([o for o in outcomes if o.entry.intent])
    three = [o for o in outcomes if (o.entry.slots or {}).get("word") in ("on", "off", "go")]
    yield "Words: on, off and go", _right(three)
    yield "Other words and silence refused", _right([o for o in outcomes if not o.entry.intent])


def numbers(engine: Engine, setting: Setting) -> Rows:
    errors = summarize(engine.hear(NUMBERS, setting.speech.numbers())).word_errors
    yield "Word error on AN4 numbers", str(errors)


def sentences(engine: Harklet, setting: Setting) -> Rows:
    outcomes = engine.hear(setting.speech.grammar("orders"), setting.speech.clips("sentences"))
    yield "Unrelated sentences taken as an order", _accepted(outcomes)


def missing_drink(engine: Harklet, setting: Setting) -> Rows:
    outcomes = []
    for drink in (*KEYWORDS, "coffee"):
        clips = [clip for clip in setting.speech.clips("orders") if drink_of(clip) == drink]
        outcomes += engine.hear(setting.speech.orders_without(drink), clips)
    yield "Orders accepted for a drink that was taken out", _accepted(outcomes)


def left_out_outcomes(engine: Harklet, speech: Speech, place: str) -> list[Outcome]:
    clips = list(speech.noisy_orders(JOINED_SNR_DB, 0))
    return [
        outcome
        for n, words in enumerate(_SLOTS)
        for outcome in engine.hear(speech.orders_needing(words, place), clips[n :: len(_SLOTS)])
    ]


def left_out(engine: Harklet, setting: Setting) -> Rows:
    for place in PLACES:
        accepted = _accepted(left_out_outcomes(engine, setting.speech, place))
        yield f"Orders accepted with a slot left out, {JOINED_SNR_DB} dB: {place}", accepted


def size(engine: Engine, setting: Setting) -> Rows:
    yield "Bytes, with orders.gram", f"{engine.size(setting.speech.grammar('orders')):,}"


def joined(engine: Harklet, setting: Setting) -> Rows:
    outcomes = [
        outcome
        for draw in range(setting.draws)
        for outcome in joined_outcomes(engine, setting.speech, draw)
    ]
    yield f"Orders joined into one stream, {JOINED_SNR_DB} dB", _right(outcomes)


def wake(engine: Harklet, setting: Setting) -> Rows:
    for phrase in WAKE_PHRASES:
        clips = setting.speech.clips("wake-" + phrase.replace(" ", "-"))
        missed = summarize(engine.hear(f"<WAKE> = {phrase};", clips)).missed
        yield f'Wake phrase "{phrase}" missed', share(missed, len(clips))


def calls(engine: Harklet, setting: Setting) -> Rows:
    outcomes = engine.hear(setting.speech.grammar("calls"), setting.speech.calls())
    yield "Calls routed, telephone band", _right(outcomes)


def delay(engine: Harklet, setting: Setting) -> Rows:
    speech = setting.speech
    for name, source, clips in (
        ("orders, which may go on", speech.grammar("orders"), speech.clips("orders")),
        ("single words", speech.grammar("words"), speech.clips("words")),
        ("a wake phrase", "<WAKE> = computer;", speech.clips("wake-computer")),
        ("keywords in calls", speech.grammar("calls"), speech.calls()),
    ):
        delays = engine.delays(source, clips)
        value = f"{1000 * np.percentile(delays, 95):.0f} ms" if delays else "none heard"
        yield f"Delay after the last word, 95th percentile: {name}", value


def false_alarms(engine: Harklet, setting: Setting) -> Rows:
    """Each kind of sound is joined into one stream, as a board would hear it."""
    grammars = {
        "orders.gram": setting.speech.grammar("orders"),
        "lamp.gram without its wake phrase": setting.speech.lamp_without_wake(),
        **{f'"{phrase}"': f"<WAKE> = {phrase};" for phrase in WAKE_PHRASES},
        "words.gram": setting.speech.grammar("words"),
        "calls.gram": setting.speech.grammar("calls"),
    }
    # Sound is scored once for all the grammars that share a model.
    tables: dict[str, dict[str, bytes]] = defaultdict(dict)
    for name, text in grammars.items():
        tables[engine.model_for(text).hash][name] = engine.table(text)
    for own in tables.values():
        for kind, blocks in _backgrounds(setting):
            replays = {name: Replay(table) for name, table in own.items()}
            steps = score(next(iter(own.values())), blocks)
            alarms, hours = dict.fromkeys(own, 0), 0.0
            while hours < setting.hours and (minute := list(islice(steps, _STEPS_A_MINUTE))):
                hours += len(minute) / _STEPS_A_MINUTE / 60
                for name, replay in replays.items():
                    alarms[name] += len(replay.hear(minute))
            for name, number in alarms.items():
                yield f"False alarms in {kind}: {name}", f"{number} in {hours:.1f} h"


def _backgrounds(setting: Setting) -> Iterator[tuple[str, Iterable[audio.Samples]]]:
    if setting.background:
        files = [Path(row["path"]) for row in read_listing(setting.background)]
        in_a_room = setting.speech.in_a_room
        yield "other speech", chain.from_iterable(map(audio.stream, files))
        yield "speech across a room", map(in_a_room, map(audio.read, files), count())
        yield "muffled speech", map(muffle, map(audio.read, files[::5]), count())
    if setting.noise:
        sounds = (".wav", ".flac", ".ogg", ".mp3")
        files = sorted(file for file in setting.noise.rglob("*") if file.suffix in sounds)
        yield "noise and music", chain.from_iterable(map(audio.stream, files))


def _right(outcomes: Sequence[Outcome]) -> str:
    return share(sum(outcome.is_right() for outcome in outcomes), len(outcomes))


def _accepted(outcomes: Sequence[Outcome]) -> str:
    return share(sum(bool(outcome.commands) for outcome in outcomes), len(outcomes))


COMPARED: dict[str, Callable[[Engine, Setting], Rows]] = {
    figure.__name__: figure
    for figure in (rooms, talker, home, phone_numbers, orders, words, numbers, size)
}
# PocketSphinx's grammar search refuses nothing and spots no keywords, so it has no figure here.
HARKLET_ONLY: dict[str, Callable[[Harklet, Setting], Rows]] = {
    figure.__name__: figure
    for figure in (joined, sentences, missing_drink, left_out, wake, calls, delay, false_alarms)
}
