"""How a board works out the sounds of a name."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harklet.lists.letter_to_sound import English
from harklet.lists.speller import GAP, Speller
from harklet_host import resources
from harklet_host.compiler import lexicon
from harklet_host.compiler.lexicon.accents import _non_rhotic
from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.compiler.lexicon.training import split_dictionary
from harklet_host.compiler.lists import training

FILE = resources.english().read_bytes()
ENGLISH = English(io.BytesIO(FILE))
SPELLER = Speller(ENGLISH)


@pytest.fixture(scope="module")
def held_out():
    return [(word, ways) for word, ways in split_dictionary()[1] if not word.endswith("'s")]


def named(way):
    return tuple(PHONES[phone] for phone in way.replace(GAP, b""))


def test_the_file_is_compact_knows_the_dictionary_and_guesses_other_words(held_out):
    assert len(FILE) < 200_000
    assert training.word_error(ENGLISH, held_out, corrected=True) < 0.005
    assert training.word_error(ENGLISH, held_out, corrected=False) < 0.34


def test_training_gives_a_file_that_holds_its_words(held_out):
    english = English(io.BytesIO(training.train(held_out)))
    assert training.word_error(english, held_out, corrected=True) < 0.02
    assert english.word(b"blit") == [training.numbered(("B", "L", "IH", "T"))]


@pytest.mark.parametrize("word", ["Sean", "Geoffrey", "Phoebe", "Stephen", "Andrea", "Jorge"])
def test_a_name_in_the_dictionary_has_its_first_two_pronunciations(word):
    assert set(map(named, SPELLER.ways(word))) == set(lexicon.pronounce(word)[:2])


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("José García", "jose garcia"),
        ("Jose\u0301", "jose"),
        ("Michał Nguyễn", "michal nguyen"),
        ("Strauß", "strauss"),
        ("O\u2019Brien", "o'brien"),
        ("Mary\u2013Jane", "mary jane"),
        ("  ANNA\tSMITH ", "anna smith"),
        ("\ufeffAnna\u00a0(work)", "anna work"),
        ("Mom ❤️🏠", "mom"),
        ("McDonald's", "mcdonald's"),
        ("Max's", "max's"),
        ("LivingRoom", "living room"),
        ("living_room", "living room"),
        ("Dr. Lee", "doctor lee"),
        ("Mrs Lee Jr.", "mrs lee junior"),
        ("Henry III", "henry the third"),
        ("John F. Kennedy", "john f. kennedy"),
        ("AJ", "a.j."),
        ("BBC Radio 4", "b.b.c. radio four"),
        ("Tom & Jerry", "tom and jerry"),
        ("R2-D2", "r. two d. two"),
        ("Room 101", "room one oh one"),
        ("Room 101", "room one hundred and one"),
        ("Studio 54", "studio fifty four"),
        ("21st floor", "twenty first floor"),
        ("80s", "eighties"),
        ("1984", "nineteen eighty four"),
        ("2005", "two thousand five"),
        ("1200", "twelve hundred"),
        ("12,000", "twelve thousand"),
        ("97.3 FM", "ninety seven point three f.m."),
        ("007", "oh oh seven"),
    ],
)
def test_names_as_people_write_them(written, said):
    assert set(map(named, SPELLER.ways(written))) & set(lexicon.respell(said))


@pytest.mark.parametrize(
    "sounds", ["SH\u00a0AX V AO N", "/sh ah0 v ao1 n/", "shiv awn", "oh no", "D V D"]
)
def test_sounds_are_read_as_a_grammars_respellings_are(sounds):
    assert named(SPELLER.sounds(sounds)[0]) in lexicon.respell(sounds)


@pytest.mark.parametrize(
    ("sounds", "message"),
    [("SH AX V AOO N", "AOO is not a phone"), ("ʃəvɔn", "English letters"), ("", "nothing to say")],
)
def test_bad_sounds(sounds, message):
    with pytest.raises(ValueError, match=message):
        SPELLER.sounds(sounds)


def test_the_non_rhotic_accent_is_the_hosts(held_out):
    for _, (phones, *_) in held_out:
        said = named(SPELLER.non_rhotic(training.numbered(phones)))
        assert said == _non_rhotic(phones)


@given(st.text(max_size=30) | st.text("aeyhstndAS019.,'&é ", max_size=12))
def test_any_text_gives_phones_or_a_reason(text):
    try:
        ways = SPELLER.ways(text)
    except ValueError as error:
        assert str(error) in ("it has nothing to say", "it is not in English letters")
    else:
        assert 0 < len(ways) <= 4
        assert all(max(way) < len(PHONES) and all(way.split(GAP)) for way in ways)


@pytest.mark.parametrize("content", [b"", FILE[:100], FILE[:-1], b"x" + FILE[1:]], ids=len)
def test_a_damaged_file_is_refused(content):
    with pytest.raises(OSError, match="damaged"):
        English(io.BytesIO(content))
