"""`run_on_board` with sentences as text."""

from pathlib import Path

import pytest

from harklet_host import api, resources
from harklet_host.emulator.typed_speech import is_sentence
from harklet_host.errors import HarkletError
from harklet_host.testing import run_on_board
from virtual_boards import LAMP, OFF, hiss, intents

TIMER = resources.examples() / "timer"


def meanings(run):
    return [(command["intent"], command["slots"]) for command in run.commands]


@pytest.mark.parametrize("board", ["pico", "pico2"])
def test_text_and_recordings_give_commands_and_other_talk_gives_none(board):
    said = [
        "Turn on the lamp!",
        "turn down the lamp",
        OFF,
        "what is for dinner",
        "dim the light to 40%",
        "don't turn on the lamp",
        "dim the lamp to two hundred",
        "set the lamp ... to seventy five",
    ]
    run = run_on_board(None, [LAMP], said, board=board)
    assert meanings(run) == [
        ("switch", {"state": "on"}),
        ("switch", {"state": "off"}),
        ("dim", {"level": 40}),
        ("dim", {"level": 75}),
    ]
    assert run.commands[0]["start"] == pytest.approx(1, abs=0.1)


def test_the_wake_phrase_only_and_events_are_the_firmwares():
    said = [
        "set a timer for five minutes",  # with no wake phrase
        "hello kitchen three minutes",  # which nobody asked for
        hiss(4),
        "hello kitchen set a timer",
        "12 minutes",
    ]
    run = run_on_board(TIMER / "main.py", [TIMER / "timer.gram"], said)
    assert run.printed == ["For how long?", "12 minutes, starting now."]
    assert "wake_expired" in dict(run.events)


def test_text_that_falls_in_a_pause_or_an_overrun_is_lost_and_load_hears_the_next(tmp_path):
    (tmp_path / "names.gram").write_text(
        'public <call> = call (Siobhan | "Dr. X") {who}; Siobhan = "shiv awn" ; "Dr. X" = "doc";'
    )
    (tmp_path / "main.py").write_text(
        "import harklet, time\n"
        "listener = harklet.listen('lamp.hark')\n"
        "listener.pause(); listener.next(3003); listener.resume()\n"
        "time.sleep(4)\n"
        "listener.next()\n"
        "listener.load('names.hark')\n"
        "list(listener)\n"
    )
    said = ["turn on the lamp"] * 2 + ["dim the lamp to 9", "call SIOBHAN", "call Dr. X"]
    run = run_on_board(tmp_path / "main.py", [LAMP, tmp_path / "names.gram"], said)
    assert intents(run) == ["dim", "call", "call"]
    assert [event.name for event in run.events] == ["overrun"]


def test_a_built_table_of_another_shipped_model_is_spoken_to_in_that_model(tmp_path):
    (tmp_path / "lamp.hark").write_bytes(api.build(LAMP, "pico2", "small"))
    run = run_on_board(None, [tmp_path / "lamp.hark"], ["turn on the lamp"], board="pico2")
    assert intents(run) == ["switch"]


@pytest.mark.parametrize(
    "text", ["stop", "set it to 21.5", "wake me at 7 p.m.", "add 1/2 a cup", "on.", "30 km/h"]
)
def test_these_are_sentences(text):
    assert is_sentence(text)


@pytest.mark.parametrize("name", ["on.flac", "lamp on.WAV", "takes/on", "on.aiff", Path("stop")])
def test_a_missing_file_is_not_read_aloud(name):
    with pytest.raises(HarkletError, match=Path(name).name):
        run_on_board(None, [LAMP], [name])


@pytest.mark.parametrize(("text", "cause"), [(" ?", "nor a sentence"), ("灯", "cannot hear")])
def test_text_that_cannot_be_said_is_an_error(text, cause):
    with pytest.raises(HarkletError, match=cause):
        run_on_board(None, [LAMP], [text])


def test_names_that_the_board_spells_out_itself_are_heard(tmp_path):
    names = ["Zbigniewa Okonkwor", "Xochiquetzal", "Ngozichukwu", "Dr. Smith", "Renée Thibodeauxe"]
    (tmp_path / "phone.gram").write_text("public <call> = call <LIST:contacts> {who};")
    (tmp_path / "main.py").write_text(
        "import harklet\n"
        "listener = harklet.listen('phone.hark')\n"
        f"listener.set_list('contacts', {names})\n"
        "list(listener)\n",
        "utf-8",
    )
    said = [f"call {name}" for name in [*names, "Bartholomew"]]
    run = run_on_board(tmp_path / "main.py", [tmp_path / "phone.gram"], said)
    assert [command["slots"]["who"] for command in run.commands] == names
