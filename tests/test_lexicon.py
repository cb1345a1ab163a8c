"""Written forms, the dictionary and letter-to-sound."""

from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harklet_host.compiler import grammar, lexicon
from harklet_host.compiler.lexicon import training
from harklet_host.compiler.lexicon.letter_to_sound import LetterToSound, shipped
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.errors import HarkletError


def phones(word):
    return [" ".join(way) for way in lexicon.pronounce(word)]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Lights, please!", "lights please"),
        ("MISTER QUILTER'S LED", "mister quilter's led"),
        ("\u201cWhat\u2019s up?\u201d \u2014 he said\u2026", "what's up he said"),
        ("naïve Straße", "naive strasse"),
        ("A. B.", "a. b"),
        ("the U.S. HDMI2 port", "the u.s. h.d.m.i. two port"),
        ("RGB LEDs", "r.g.b. l.e.d.'s"),
        ("KitchenLight living_room A/C", "kitchen light living room a c"),
        ("Dr. Smith & Mr. Jones", "doctor smith and mister jones"),
        ("21st 100th", "twenty first one hundredth"),
        ("1984 2005 007", "nineteen eighty four two thousand five zero zero seven"),
        ("1,250 -3.14", "one thousand two hundred fifty minus three point one four"),
        ("the 80's 1990s", "the eighties nineteen nineties"),
        ("7:05am 6:00", "seven oh five a.m. six o'clock"),
        ("$1 $5.50 50%", "one dollar five dollars fifty fifty percent"),
        ("20°C 5kg 1kg 12V", "twenty degrees celsius five kilograms one kilogram twelve volts"),
        ("1½ 3/4", "one and a half three quarters"),
        ("\u21165 m\u00b2 \u00b5g", "number five m squared micro g"),
        ("bbc.com", "bbc dot com"),
        ("\U0001f4a1 zero\u200bwidth Lego\u2122", "zerowidth lego"),
    ],
)
def test_prose_is_read_aloud(written, said):
    assert lexicon.spoken(written) == said.split()


@given(st.text() | st.text("0123456789.,:/$%-'sthAa°½", max_size=12))
def test_any_text_gives_words_that_can_be_said_or_a_message(text):
    for word in lexicon.spoken(text):
        if word.isascii():
            assert all(way and set(way) <= set(PHONES[1:]) for way in lexicon.pronounce(word))
        else:
            with pytest.raises(HarkletError, match="not in English letters"):
                lexicon.pronounce(word)


def test_the_dictionary_gives_every_pronunciation():
    assert phones("the") == ["DH AX", "DH AH", "DH IY"]
    assert phones("a.") == ["EY"]
    assert phones("l.e.d.'s") == ["EH L IY D IY Z"]
    assert lexicon.known("'bout") and lexicon.known("zywicki")


def test_unknown_words_are_guessed():
    assert not lexicon.known("zigbee")
    assert phones("zigbee") == ["Z IH G B IY"]


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("room bah", "R UW M B AA"),
        ("R UW1 M B AH0", "R UW M B AX"),
        ("/r uw m b ax/", "R UW M B AX"),
        ("D V D", "D IY V IY D IY"),
        ("A B", "EY B IY"),
        ("oh no", "OW N OW"),
    ],
)
def test_respelling(text, way):
    assert lexicon.respell(text) == [tuple(way.split())]


@pytest.mark.parametrize(
    ("word", "variants"),
    [
        ("computer", ["K AX M P Y UW T AX"]),
        ("smart", ["S M AA T"]),
        ("mirror", ["M IH R AX"]),
        ("chair", ["CH EH AX"]),
        ("red", []),
        ("off", ["AA F"]),
        ("story", []),
    ],
)
def test_accents_that_drop_their_rs_or_say_caught_as_cot(word, variants):
    found = lexicon.accent_variants(lexicon.pronounce(word)[0])
    assert [" ".join(way) for way in found] == variants


@pytest.mark.parametrize(
    ("word", "way"),
    [
        ("cappuccino", "K AE P AX CH IY N OW"),
        ("hotel", "HH OW T EH L"),
        ("tomorrow", "T AX M AA R OW"),
        ("computer", "K AX M P Y UW T ER"),
    ],
)
def test_reduction_takes_only_an_unstressed_inner_vowel(word, way):
    assert " ".join(lexicon.with_vowel_reduction(word)[0]) == way


@pytest.fixture(scope="module")
def split():
    return training.split_dictionary()


def test_at_most_three_in_ten_held_out_words_are_guessed_wrong(split):
    assert training.word_error(shipped(), split[1][::4]) <= 0.30


def test_training_on_a_part_of_the_dictionary_gives_a_model_that_generalises(split):
    model = LetterToSound.from_bytes(training.train(split[0][::20]).to_bytes())
    assert training.word_error(model, split[0][::2000]) < 0.15
    assert 0.3 < training.word_error(model, split[1][::20]) < 0.6


def test_a_guess_does_not_depend_on_the_words_beside_it():
    words = ["zorbel", "x", "qq", "kubernetes", "bel", "o'flanagaine", "zorbel"]
    assert shipped().guess(words) == [shipped().guess([word])[0] for word in words]


def test_too_many_unknown_names_are_refused_before_any_is_guessed(monkeypatch):
    monkeypatch.setattr(LetterToSound, "guess", lambda *_: pytest.fail("it guessed"))
    names = islice(product("bdfgklmnprstvz", "aeiou", repeat=3), 20_000)
    text = f"public <call> = call ({' | '.join('zo' + ''.join(name) for name in names)}) {{who}};"
    with pytest.raises(HarkletError, match=r"dictionary lacks.* limit of 10,000"):
        grammar.loads(text)
