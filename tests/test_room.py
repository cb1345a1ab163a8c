"""Large grammars: what they leave of a Pico W, and what the usual beam loses."""

import pytest

from benchmarks import room
from benchmarks.speech import Speech
from harklet.kernels.search import SearchState
from harklet.search.viterbi import Search
from harklet.table import Table, graph_format
from harklet_host import api
from harklet_host.bench.measure import measure
from harklet_host.compiler import grammar, profiles
from harklet_host.evaluation.replay import Replay, score
from harklet_host.model.acoustic import Model


def table_of(source):
    return api.compile_grammar(grammar.loads(source, "test"), Model.load("small"))


@pytest.mark.parametrize("name", ["house", "home"])
def test_a_house_leaves_a_pico_w_room_for_wifi_and_a_program(shared, name):
    board, speech, path = profiles.load("pico_w"), Speech(shared), shared / f"grammars/{name}.gram"
    table = api.build(path, "pico_w")
    assert table == api.build(path, "pico"), "it must keep all of its refusing paths"
    sound = [clip.samples for clip in speech.clips("home")[:2]]
    whole = measure(table, [sound[0][:4800]], board, with_plain=False)
    assert board.heap_bytes - whole.ram_bytes >= 35_000
    awake = table_of(room.always_awake(speech.grammar(name)))
    assert measure(awake, sound, board, with_plain=False).load <= 0.25


def test_the_rapid_match_finds_words_among_many_names_with_far_fewer_tokens(shared):
    speech = Speech(shared, every=12)
    table = table_of(room.words_among_names(speech))
    assert Table(table).grammar["tokens"] == graph_format.USUAL_TOKENS
    words = [clip for clip in speech.clips("words") if clip.entry.intent]
    clips = [list(score(table, [clip.samples])) for clip in words]

    def hear(kind):
        tokens = []

        class Counting(kind):
            def step(self, silence_cost):
                tokens.append(self.get(SearchState.token_count, 0))
                return super().step(silence_cost)

        heard = [Replay(table, search=Counting).hear(steps) for steps in clips]
        return [[command.slots for command in own] for own in heard], sum(tokens)

    (usual, few), (_, many), (best, _) = map(hear, (Search, room.NoRapidMatch, room.Unlimited))
    assert few < 0.7 * many
    right, most = (
        sum(own == [clip.entry.slots] for own, clip in zip(heard, words, strict=True))
        for heard in (usual, best)
    )
    assert right >= most - 1 > len(words) / 2
