"""`python -m benchmarks.room MODEL` measures large grammars in the usual beam, and on a Pico W."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from struct import pack_into, unpack_from

import click

from harklet.kernels.search import WIDEST_BEAM, Record, SearchState, Token
from harklet.portable import address, allocate
from harklet.search.viterbi import Search
from harklet.table import Table
from harklet_host.bench.measure import measure
from harklet_host.compiler import lexicon, profiles
from harklet_host.evaluation.manifest import Entry
from harklet_host.evaluation.outcomes import Outcome
from harklet_host.evaluation.replay import Replay, Step, score
from harklet_host.evaluation.summary import share

from .accuracy import ROOT
from .engines import Harklet
from .speech import ROOM_SNR_DB, Clip, Speech
from .speed import common_names

_NAMES = 2000
_ROOMS = 8

Scored = list[tuple[Entry, list[Step]]]


class NoRapidMatch(Search):
    def __init__(self, table: Table, costs_at: int, scratch_bytes: int) -> None:
        super().__init__(table, costs_at, scratch_bytes)
        self.put(SearchState.rapid_match, 0, 0)


class Unlimited(NoRapidMatch):
    """Keeps every path within the widest beam. `narrowed` counts the steps that could not."""

    _TOKENS, _RECORDS, _SLOTS = 30_000, 1990, 65_536
    narrowed = 0

    def __init__(self, table: Table, costs_at: int, scratch_bytes: int) -> None:
        super().__init__(table, costs_at, scratch_bytes)
        [self.records] = unpack_from("<I", self.work, SearchState.tokens)
        self._tokens = self.records + self._RECORDS * Record.SIZE
        ranked = self._tokens + (self._TOKENS + 2) * Token.SIZE
        slots = ranked + self._TOKENS * Token.SIZE
        self._usual, self.work = self.work, allocate(slots + 2 * self._SLOTS)  # it has the pages
        self.work[: SearchState.SIZE] = self._usual[: SearchState.SIZE]
        self.at, self._most_records = address(self.work), self._RECORDS // 3
        offsets = (self._tokens, self.records, ranked, slots)
        rooms = (self._SLOTS - 1, self._TOKENS, self._RECORDS, self._TOKENS)
        pack_into("<8I", self.work, SearchState.tokens, *offsets, *rooms)

    def step(self, silence_cost: int) -> int:
        """The tails go first among the tokens, as their offsets have only 15 bits."""
        super().step(silence_cost)
        tails: list[int] = list(unpack_from("<2I", self.work, int(SearchState.tails)))
        for kind in filter(tails.__getitem__, range(2)):
            old, new = tails[kind], self._tokens + kind * Token.SIZE
            own, other = slice(old, old + Token.SIZE), slice(new, new + Token.SIZE)
            self.work[own], self.work[other] = self.work[other], self.work[own]
            tails[:] = [{old: new, new: old}.get(tail, tail) for tail in tails]
        pack_into("<2I", self.work, int(SearchState.tails), *tails)
        Unlimited.narrowed += (
            self.get(SearchState.beam, 0) < WIDEST_BEAM
            or self.get(SearchState.record_count, 0) == self._RECORDS
        )
        return tails[0] | tails[1] << 15


def _scored(table: bytes, clips: Sequence[Clip]) -> Scored:
    return [(clip.entry, list(score(table, [clip.samples]))) for clip in clips]


def _is_right(outcome: Outcome) -> bool:
    if outcome.entry.labelled:
        return outcome.is_right()
    return [command.text for command in outcome.commands] == [outcome.entry.text]


def _compare(title: str, table: bytes, clips: Scored) -> None:
    print(f"{title}, {len(table):,} bytes")
    Unlimited.narrowed = 0
    searches = {"as shipped": Search, "no rapid match": NoRapidMatch, "unlimited": Unlimited}
    for name, search in searches.items():
        outcomes = [Outcome(entry, Replay(table, search=search).hear(own)) for entry, own in clips]
        print(f"  {name}: {share(sum(map(_is_right, outcomes)), len(clips))}", flush=True)
    steps = sum(len(step.costs) for _, own in clips for step in own)
    print(f"  the unlimited search ran short of room in {Unlimited.narrowed} of {steps:,} steps")


def words_among_names(speech: Speech) -> str:
    """None of the names sounds just like one of the words."""
    source = speech.grammar("words")
    taken = {way for word in re.findall(r"\w+", source) for way in lexicon.known(word)}
    names = [name for name in common_names(2 * _NAMES) if taken.isdisjoint(lexicon.known(name))]
    return source.replace("(", f"({' | '.join(names[:_NAMES])} | ", 1)


def always_awake(source: str) -> str:
    return re.sub(r"<WAKE> = .*;", "", source)


def _in_every_room(speech: Speech, name: str) -> Iterator[Clip]:
    noise = speech.kitchen(ROOM_SNR_DB, 0)
    for clip in speech.clips(name):
        for room in range(_ROOMS):
            yield replace(clip, samples=noise.add_to(speech.in_a_room(clip.clean, room)))


def _on_a_pico_w(name: str, engine: Harklet, speech: Speech) -> None:
    """A wake phrase is held open, as the search is then at its busiest."""
    board, source = profiles.load("pico_w"), speech.grammar(name)
    sound = [clip.samples for clip in speech.clips("home")]
    whole = measure(engine.table(source), sound[:1], board, with_plain=False)
    busy = measure(engine.table(always_awake(source)), sound, board, with_plain=False)
    print(
        f"{name}.gram on a Pico W: load {busy.load:.3f}, worst {busy.worst_load:.2f}, "
        f"{whole.ram_bytes:,} bytes, which leaves {board.heap_bytes - whole.ram_bytes:,}"
    )


@click.command()
@click.argument("model")
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared")
@click.option("--every", type=click.IntRange(1), default=1, help="Hear one clip in so many.")
@click.option("--board/--no-board", default=True, help="Emulate a Pico W too.")
def main(model: str, data: Path, every: int, board: bool) -> None:
    engine, speech = Harklet(model), Speech(data, every)
    names = engine.table(words_among_names(speech))
    words = [clip for clip in speech.clips("words") if clip.entry.intent]
    any_table = engine.table(speech.grammar("words"))
    _compare(f"The ten words among {_NAMES:,} names", names, _scored(any_table, words))

    home = _scored(any_table, [*speech.clips("home"), *_in_every_room(speech, "home")])
    _compare("Home commands", engine.table(speech.grammar("home")), home)
    clips = [*speech.clips("orders"), *speech.noisy_orders(6, 0), *speech.orders_in_rooms(0)]
    orders = _scored(any_table, clips)
    for name in ("home", "house"):
        table = engine.table(always_awake(speech.grammar(name)) + speech.grammar("orders"))
        _compare(f"Orders beside all of {name}.gram", table, orders)
        if board:
            _on_a_pico_w(name, engine, speech)


if __name__ == "__main__":
    main()
