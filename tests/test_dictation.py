import gzip
import math
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_paths import MODEL, UNITS, senones_of, walk
from graph_sentences import sentences
from harklet import meaning
from harklet.table import Table
from harklet_host.compiler import building, grammar
from harklet_host.compiler.graph import compile_graph
from harklet_host.compiler.ngram import arpa
from harklet_host.compiler.ngram.backoff import BEGIN, END
from harklet_host.compiler.ngram.language import Dictation, Language
from harklet_host.compiler.ngram.ngrams import add_words, estimate, mix, restrict
from harklet_host.compiler.ngram.pruning import keep, rank
from harklet_host.compiler.ngram.replacement import (
    LETTER_BONUS,
    MAX_ENDING_COST,
    WORD_BONUS,
    free_speech,
    replace_dictation,
)
from harklet_host.compiler.ngram.sources import from_prose, read_source
from harklet_host.errors import HarkletError

texts = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=6), min_size=1, max_size=9)
BOARD = SimpleNamespace(max_table_bytes=20_000, heap_bytes=0)
SHOPPING = from_prose("soy milk\nsoy milk\nsoy sauce\nmilk\nbrown bread\nbread").model


def assert_sums_to_one(model):
    for history in [*model.successors, ("never", "seen")]:
        total = sum(model.probabilities([(*history, word) for word in [*model.words, END]]))
        assert total == pytest.approx(1, abs=1e-3)


def built(tmp_path, text, **options):
    (tmp_path / "text.txt").write_text(text, encoding="utf-8")
    dictation = Dictation([tmp_path / "text.txt", *options.pop("also", [])], **options)
    lines = []
    table, model = building.compile_dictation(free_speech(), dictation, MODEL, BOARD, lines.append)
    return table, model, "\n".join(lines)


@settings(max_examples=60)
@given(texts, texts, st.integers(0, 20))
def test_every_step_leaves_a_distribution(first, second, count):
    model = estimate(first)
    assert_sums_to_one(model)
    assert_sums_to_one(mix([model, estimate(second)], [3, 1]))
    assert_sums_to_one(restrict(model, "abc"))
    assert_sums_to_one(add_words(model, "az", 0.1))
    assert_sums_to_one(keep(model, rank(model)[:count]))


def test_kneser_ney_by_hand():
    # Bigrams: <s> a twice, a b, a c, b </s>, c </s>. The discount is 4 / (4 + 2 * 1).
    model = estimate([["a", "b"], ["a", "c"]], order=2)
    assert model.probabilities([(END,)]) == pytest.approx([2 / 5])
    assert model.probabilities([("a", "b")]) == pytest.approx([(1 - 2 / 3) / 2 + 2 / 3 * 1 / 5])
    assert model.probabilities([("a", "a")]) == pytest.approx([2 / 3 * 1 / 5])


def test_pruning_keeps_the_most_useful_and_their_histories():
    ranked = rank(SHOPPING)
    ngrams = [[ngram for ngram in SHOPPING.listed if len(ngram) > 1][at] for at in ranked]
    assert all(len(n) == 2 or n[:-1] in ngrams[:at] for at, n in enumerate(ngrams))
    text = [["soy", "milk"], ["soy", "sauce"], ["brown", "bread"]]
    half = len(ranked) // 2
    best, worst = keep(SHOPPING, ranked[:half]), keep(SHOPPING, ranked[half:])
    assert SHOPPING.perplexity(text) < best.perplexity(text) < worst.perplexity(text)


def test_prose_is_read_as_it_would_be_said():
    source = from_prose(
        "# Notes\n\nMr. Jones left the café in London at about noon with his\n"
        "TV. Was it 50% off?\n\n- 2 eggs\n- milk свет\n"
    )
    assert [" ".join(sentence) for sentence in source.sentences] == [
        "notes",
        "mister jones left the cafe in london at about noon with his tv",
        "was it fifty percent off",
        "two eggs",
        "milk",
    ]
    assert source.spellings == {"jones": "Jones", "cafe": "café", "london": "London", "tv": "TV"}
    assert list(source.unread) == ["свет"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_arpa_file_gives_the_same_model(tmp_path, pack):
    text = arpa.to_text(SHOPPING).replace("milk", "MILK").replace("\n", "\r\n")
    (tmp_path / "lm").write_bytes(pack(text.encode()))
    model = read_source(tmp_path / "lm").model
    assert model.listed == pytest.approx(SHOPPING.listed, rel=1e-3)
    assert model.backoff == pytest.approx(SHOPPING.backoff, rel=1e-2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no words"),
        ("... !", "no words"),
        ("\\data\\\n\\1-grams:\n-1 milk\n", "cut short"),
        ("\\data\\\n\\1-grams:\nmilk -1\n\\end\\", ":3: expected a log probability"),
        ("\\data\\\n\\1-grams:\n-1 <unk>\n\\end\\", "no words"),
    ],
)
def test_a_useless_text_is_named(tmp_path, text, message):
    with pytest.raises(HarkletError, match=message):
        built(tmp_path, text)


def test_the_graph_says_any_words_at_the_models_cost():
    command = grammar.loads("public <note> = <DICTATION>;").automaton
    automaton, free = replace_dictation(command, SHOPPING, {}, weight=4)
    costs = {}
    for sentence in sentences(compile_graph(automaton, UNITS, free), 2):
        costs[sentence.text] = min(sentence.cost, costs.get(sentence.text, math.inf))
    assert len(costs) == 5 + 5 * 5
    for text, cost in costs.items():
        words = (BEGIN, *text.split(), END)
        probabilities = SHOPPING.probabilities(
            [words[: at + 1][-3:] for at in range(1, len(words))]
        )
        *word_costs, ending = (-4 * math.log(probability) for probability in probabilities)
        bonuses = (4 * (WORD_BONUS + LETTER_BONUS * len(word)) for word in text.split())
        expected = sum(max(c - bonus, 0) for c, bonus in zip(word_costs, bonuses, strict=True))
        expected += min(ending, MAX_ENDING_COST)
        assert cost == pytest.approx(expected, abs=0.5)


def test_a_free_word_costs_more_in_a_rarer_pronunciation_and_a_fixed_word_does_not():
    command = grammar.loads("public <add> = either add <DICTATION>;").automaton
    automaton, free = replace_dictation(command, estimate([["either"]]), {}, 1)
    graph = compile_graph(automaton, UNITS, free)
    usual, fixed_rarer, free_rarer = (
        min(walk(graph, senones_of(said)).values())
        for said in ("either add either", "AY.DH.ER add either", "either add AY.DH.ER")
    )
    assert usual == fixed_rarer < free_rarer


def test_dictated_words_fill_a_slot():
    command = grammar.loads("public <add> = add <DICTATION> {item} now;").automaton
    automaton, free = replace_dictation(command, SHOPPING, {"soy": "Soy"}, 1)
    found = sentences(compile_graph(automaton, UNITS, free), 4)
    items = {s.text: meaning.read(s.labels, [])[1] for s in found}
    assert items["add Soy bread now"] == {"item": "Soy bread"}
    assert "add now" not in items


def test_words_are_added_and_kept_with_their_sounds(tmp_path):
    (tmp_path / "words").write_text('Zigbee\nroomba\nroomba = "room bah";\n')
    table, model, report = built(
        tmp_path, "milk\nmilk and tea\n", words=tmp_path / "words", most_words=3
    )
    assert set(model.words) == {"milk", "zigbee", "roomba"}
    assert b"Zigbee" in table
    assert "Kept 3 of 5 words" in report
    assert "'and', 'tea'" in report


def test_a_large_model_is_mixed_and_pruned_to_the_board(tmp_path):
    table, model, report = built(tmp_path, "descale the kettle\n", also=["general"], most_words=400)
    assert 0.9 < len(table) / BOARD.max_table_bytes <= 1
    assert {"descale", "kettle", "and"} < set(model.words)
    assert any(len(ngram) > 1 for ngram in model.listed)
    assert "Dropped" in report
    assert "perplexity" in report
    assert Table(table).grammar["dictation"] is True


@pytest.mark.parametrize("kind", [str, Path])
def test_one_text_needs_no_list(tmp_path, kind):
    (tmp_path / "notes.txt").write_text("soy milk", encoding="utf-8")
    assert Language(Dictation(kind(tmp_path / "notes.txt"))).unpruned.words == ["milk", "soy"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [0]}, "above 0"),
        ({"weights": [-1]}, "above 0"),
        ({"weights": [math.nan]}, "above 0"),
        ({"most_words": 0}, "1 or more"),
    ],
)
def test_numbers_that_give_no_model_are_refused(tmp_path, options, message):
    with pytest.raises(HarkletError, match=message):
        built(tmp_path, "soy milk", **options)


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="a pipe has no name here")
def test_a_gzipped_text_may_come_through_a_pipe():
    reading, writing = os.pipe()
    with open(reading, "rb"):
        with open(writing, "wb") as pipe:
            pipe.write(gzip.compress(b"soy milk"))
        assert read_source(f"/dev/fd/{reading}").sentences == [["soy", "milk"]]


@settings(max_examples=30)
@given(texts)
def test_working_in_chunks_changes_nothing(text):
    def listed():
        return restrict(estimate(text), "abc").listed

    whole = listed()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ngrams.CHUNK", "backoff.CHUNK", "backoff._SENTENCES_AT_ONCE"):
            patch.setattr(f"harklet_host.compiler.ngram.{name}", 2)
        assert listed() == whole


def test_drawn_sentences_come_as_often_as_the_model_expects():
    drawn = SHOPPING.drawn(SHOPPING.words, 4000, 5)
    for said in (["soy", "milk"], ["soy", "sauce"], ["bread"], ["milk", "soy"]):
        marked = BEGIN, *said, END
        ngrams = [marked[max(end - 3, 0) : end] for end in range(2, len(marked) + 1)]
        expected = math.prod(SHOPPING.probabilities(ngrams))
        assert drawn.count(said) / len(drawn) == pytest.approx(expected, abs=0.02)
    assert {word for said in SHOPPING.drawn(["soy", "bread"], 50, 5) for word in said} == {
        "soy",
        "bread",
    }
