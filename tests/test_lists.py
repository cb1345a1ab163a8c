"""<LIST:name> and `set_list`, with synthetic voices."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lists import people
from harklet import Recognizer
from harklet.lists import cells, labels
from harklet.table import Table
from harklet_host import api, audio
from harklet_host.compiler import grammar
from harklet_host.compiler.lists.given import names_in, with_names
from harklet_host.errors import HarkletError
from harklet_host.testing import run_on_board
from test_listening import feed, say, scene, table  # noqa: F401
from virtual_boards import LAMP, files_of, flashed, program

CALLS = """
public <call> = call <LIST:contacts> {who} [at (home | work) {where}];
public <stop> = end the conversation;
"""
CONTACTS = ["Helen Smith", "José García", "Dr. O'Brien", "Mary-Jane", "Room 101", "Mom ❤️"]


@pytest.fixture
def heard(say):  # noqa: F811
    def hear(recognizer, *sentences):
        parts = [part for sentence in sentences for part in (say(sentence), 1.6)]
        return [command.slots for command, _ in feed(recognizer, scene(*parts))]

    return hear


def listening(names, source=CALLS, sounds=None, **settings):
    recognizer = Recognizer(table(source), **settings)
    recognizer.set_list("contacts", names, sounds)
    return recognizer


def test_a_slot_gives_the_name_as_it_was_given(heard):
    said = ["helen smith", "jose garcia", "doctor obrien", "mary jane", "room one oh one", "mom"]
    slots = heard(listening(CONTACTS), *(f"call {name}" for name in said))
    assert slots == [{"who": name} for name in CONTACTS]


@pytest.mark.parametrize("name", ["[Helen]", 'Helen\t"\\', " helen\n", "<Helen>"])
def test_no_name_is_taken_for_a_labels_own_notation(heard, name):
    assert heard(listening([name]), "call helen at home") == [{"who": name, "where": "home"}]


def test_a_list_is_empty_until_it_is_given_and_then_holds_the_last_names(heard):
    recognizer = Recognizer(table(CALLS))
    said = "call helen", "call peter", "end the conversation"
    assert heard(recognizer, *said) == [{}]
    recognizer.set_list("contacts", (name for name in ["Helen", "Helen"]))
    assert heard(recognizer, *said) == [{"who": "Helen"}, {}]
    recognizer.set_list("contacts", {"Peter"})
    assert heard(recognizer, *said) == [{"who": "Peter"}, {}]
    recognizer.set_list("contacts", [])
    assert heard(recognizer, *said) == [{}]


def test_one_of_200_names_with_a_pause_in_it(say):  # noqa: F811
    recognizer = listening([*people(199, surnames=True), "Walter Jackson"])
    [(command, _)] = feed(recognizer, scene(say("call walter"), 0.3, say("jackson")))
    assert (command.text, command.slots) == ("call Walter Jackson", {"who": "Walter Jackson"})
    assert [word[0] for word in command.words] == ["call", "Walter Jackson"]


@pytest.mark.parametrize("said", ["peter", "helen", "helen miller", "ellis smith", "mary", "tom"])
def test_a_name_that_is_not_listed_is_refused(heard, said):
    assert heard(listening(CONTACTS), f"call {said}") == []


def test_lists_and_slots_are_apart(heard):
    source = """public <trip> = from <LIST:contacts> {from} to <LIST:contacts> {to}
        | bring (<LIST:things> {things} [and])+ | greet (mister <LIST:contacts>) {who};"""
    recognizer = listening(["Boston", "Denver"], source)
    recognizer.set_list("things", ["Olive Oil", "Bananas"])
    said = ["from denver to boston", "bring bananas and olive oil", "greet mister denver"]
    assert heard(recognizer, *said, "bring boston") == [
        {"from": "Denver", "to": "Boston"},
        {"things": ["Bananas", "Olive Oil"]},
        {"who": "mister Denver"},
    ]


def test_a_caller_may_give_the_sounds(heard):
    phone_book = {"Siobhan": "555 0100", "李明": "555 0101", "Helen": "555 0102"}
    sounds = {"Siobhan": "SH AX V AO N", "李明": ["the teacher", "the doctor"], "Gone": "gone"}
    said = ["call shiv awn", "call the teacher", "call the doctor", "call helen"]
    found = [slots["who"] for slots in heard(listening(phone_book, sounds=sounds), *said)]
    assert found == ["Siobhan", "李明", "李明", "Helen"]


def test_names_that_sound_alike_all_come_unsure_until_only_picks_one(heard, say):  # noqa: F811
    alike, events = ["Catherine", "Katherine", "Kathryn"], []
    recognizer = listening(["Helen", *alike], on_event=lambda *event: events.append(event))
    given = [command for command, _ in feed(recognizer, scene(say("call kathryn at work")))]
    [command] = given + [command for _, command in events]
    readings = [command, *command.alternatives][:3]
    assert sorted(each.slots["who"] for each in readings) == alike
    assert command.slot_confidence["who"] < 0.5 < command.slot_confidence["where"]
    recognizer.only(who="Katherine")
    assert heard(recognizer, "call kathryn", "call helen") == [{"who": "Katherine"}]


@pytest.mark.parametrize(
    ("names", "error", "message"),
    [
        ("Peter", TypeError, "as a list"),
        (["Peter", 7], TypeError, "must be text, and this is 7"),
        (["Peter", "Tom"], TypeError, "must be text, and these are 7"),
        (["Peter", ""], ValueError, "it is empty"),
        (["Peter", "..."], ValueError, "nothing to say; give its sounds"),
        (["Peter", "李明"], ValueError, "'李明': it is not in English letters; give its sounds"),
        (["Peter", "Pete"], ValueError, "EE is not a phone"),
        (["a" * 10**6], ValueError, "longer than 80 characters"),
        (["w " * 20], ValueError, "more than 60 sounds"),
        ((f"Room {n}" for n in range(10**9)), ValueError, "at most 200 names"),
        ([f"{n} {n} {n} {n}" for n in range(700, 900)], ValueError, "too long|more than 60"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_says_why_and_leaves_the_old_list(heard, names, error, message):
    recognizer = listening(["Helen"])
    with pytest.raises(error, match=message):
        recognizer.set_list("contacts", names, {"Tom": 7, "Pete": "P EE T ER"})
    assert heard(recognizer, "call helen", "call peter") == [{"who": "Helen"}]


def test_a_list_that_the_grammar_lacks():
    for source in (CALLS, "lights on"):
        with pytest.raises(ValueError, match="no <LIST:people>"):
            Recognizer(table(source)).set_list("people", ["Helen"])


def test_a_sentence_that_has_begun_is_forgotten(say):  # noqa: F811
    recognizer, signal = (
        listening([*people(199, surnames=True), "Helen"]),
        scene(say("call helen")),
    )
    feed(recognizer, signal[: -2 * audio.RATE])
    recognizer.set_list("contacts", ["Peter"])
    assert not feed(recognizer, signal[-2 * audio.RATE :])


@settings(max_examples=25)
@given(st.lists(st.from_regex(r"[a-dr][a-erA 1'é-]{0,12}", fullmatch=True), max_size=200))
def test_any_names_make_a_graph_that_the_loader_accepts(names):
    filled = Table(with_names(table(CALLS), {"contacts": names}))
    assert sorted(names_in(filled)["contacts"]) == sorted(set(names))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<a> = call <LIST>;", "written as <LIST:contacts>"),
        ("<a> = call <list:people>;", "written as <LIST:contacts>"),
        ("<a> = " + " ".join(f"<LIST:{n}>" for n in range(8)) + ";", "at most 7 lists"),
    ],
)
def test_grammars_that_cannot_be_built(source, message):
    with pytest.raises(HarkletError, match=message):
        table(source)


def test_a_board_with_little_room_for_set_list_gets_a_warning(cli, project):
    assert "little memory for set_list" in cli("check", "calls.gram", "--board", "esp32").stderr
    assert not cli("check", "calls.gram", "--board", "pico_w").stderr


def test_a_grammars_own_rule_wins():
    assert not grammar.loads("<a> = call <LIST:x>; <LIST:x> = helen;").automaton.lists


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.gram").write_text(CALLS)
    lines = [
        "# People",
        "1. José García",
        "",
        "Siobhan = shiv awn | SH AX V AA N",
        "Sean ",
        "Shawn",
        "Xochitl",
    ]
    (tmp_path / "names.txt").write_text("\r\n".join(lines), "utf-16")
    return tmp_path


@pytest.mark.parametrize("second_core", [False, True])
def test_on_a_board(project, second_core):
    source = f"""
        import sys
        events = lambda name, detail: print(name)
        listener = harklet.listen("calls.hark", on_event=events, second_core={second_core})
        listener.set_list("contacts", {CONTACTS!r})
        print(listener.next().slots["who"])
        listener.set_list("contacts", ["Peter", "[Zoë]"])
        print(listener.next().slots["who"])
        try:
            listener.set_list("contacts", ["Helen", "李明"])
        except ValueError:
            print([name for name in sys.modules if "filling" in name])
        print(listener.next().slots["who"])
    """
    (project / "main.py").write_bytes(program(source))
    said = ["call José García", "call Zoë", "call Peter"]
    assert run_on_board("main.py", ["calls.gram"], said).printed == [
        *("José García", "[Zoë]", "[]", "Peter")
    ]


@pytest.mark.parametrize("module", [cells, labels], ids=["for its graph", "for its labels"])
def test_a_lack_of_memory_leaves_the_old_list(heard, monkeypatch, module):
    def allocate(size):
        raise MemoryError

    recognizer = listening(["Helen"])
    monkeypatch.setattr(module, "allocate_low", allocate)
    with pytest.raises(MemoryError):
        recognizer.set_list("contacts", ["Peter"])
    assert heard(recognizer, "call helen", "call peter") == [{"who": "Helen"}]


def test_a_board_with_no_list_is_not_given_the_letter_to_sound_file():
    with flashed() as virtual:
        assert LAMP.stem + ".hark" in (files := files_of(virtual))
        assert not [path for path in files if "english" in path]


def test_recognize_with_names_from_a_file_or_in_the_table(cli, project, say):  # noqa: F811
    audio.write(project / "a.wav", audio.to_samples(scene(say("call shiv awn"))))
    empty = cli("recognize", "calls.gram", "a.wav")
    assert "--list contacts=FILE" in empty.stderr and not empty.stdout
    assert cli("build", "calls.gram", "--list", "contacts=names.txt").exit_code == 0
    for target in (["calls.gram", "--list", "contacts=names.txt"], ["calls.hark"]):
        result = cli("recognize", *target, "a.wav", "--json")
        assert json.loads(result.stdout)["slots"] == {"who": "Siobhan"}
    content = api.with_names(api.build("calls.gram"), {"contacts": ["Her"]}, {"Her": "shiv awn"})
    assert api.recognize(content, "a.wav")[0].slots == {"who": "Her"}


def test_parse(cli, project):
    assert cli("build", "calls.gram", "--list", "contacts=names.txt").exit_code == 0
    for target in (["calls.gram", "--list", "contacts=names.txt"], ["calls.hark"]):
        result = cli("parse", *target, "Call jose garcia at work", "--json")
        assert json.loads(result.stdout)["slots"] == {"who": "José García", "where": "work"}
        assert cli("parse", *target, "call peter").exit_code == 1
    assert "--list contacts=FILE" in cli("parse", "calls.gram", "call peter").stderr


def test_check_shows_guesses_and_names_that_sound_alike(cli, project):
    assert '"call <LIST:contacts>"' in cli("check", "calls.gram").stdout
    shown = cli("check", "calls.gram", "--list", "contacts=names.txt").stdout
    assert "5 names" in shown and '"Sean" and "Shawn"' in shown
    assert "Xochitl" in shown and "(guessed)" in shown


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("names.txt", "", "NAME=FILE"),
        ("contacts=none.txt", "", "cannot read none.txt"),
        ("people=a.txt", "Helen", "no <LIST:people>. Its lists: contacts"),
        ("contacts=a.txt", "Helen\n李明", "'李明'"),
        ("contacts=a.txt", "Helen\t555 0100", "has columns"),
        ("contacts=a.txt", "Helen, Peter, Tom", "on one line"),
        ("contacts=a.txt", "BEGIN:VCARD\nFN:Helen", "not a plain list"),
    ],
)
def test_bad_files_of_names(cli, project, option, text, message):
    (project / "a.txt").write_text(text, "utf-8")
    result = cli("check", "calls.gram", "--list", option)
    assert result.exit_code and message in result.stderr
