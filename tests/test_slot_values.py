"""`only(slot=values)`."""

import pytest

from harklet import Recognizer
from test_listening import KITCHEN_ON, LIGHTS, STOPPING, feed, say, scene, table  # noqa: F401
from virtual_boards import DIM, ON, run

BEDROOM_OFF = "turn off the bedroom lights"


@pytest.fixture
def heard(say):  # noqa: F811
    def hear(recognizer, *sentences):
        parts = [part for sentence in sentences for part in (say(sentence), 1.5)]
        return [command.slots for command, _ in feed(recognizer, scene(*parts))]

    return hear


def test_another_value_gives_nothing_until_all_are_allowed_again(heard):
    events = []
    recognizer = Recognizer(table(LIGHTS), on_event=lambda *event: events.append(event))
    recognizer.only(room="bedroom")
    said = KITCHEN_ON, BEDROOM_OFF, "i would like a coffee"
    assert heard(recognizer, *said) == [{"state": "off", "room": "bedroom"}, {"drink": "coffee"}]
    recognizer.only("switch", room={"kitchen", "bedroom"}, state=["on"])
    assert heard(recognizer, *said) == [{"state": "on", "room": "kitchen"}]
    assert not events
    recognizer.only()
    assert len(heard(recognizer, *said)) == 3


def test_a_number_is_not_taken_for_the_nearest_that_is_allowed(heard):
    recognizer = Recognizer(table("public <set> = set it to ((0..100) {n} degrees)+;"))
    recognizer.only(n=range(20))
    said = ["fifty degrees", "fifteen degrees", "ten degrees forty degrees"]
    assert heard(recognizer, *(f"set it to {each}" for each in said)) == [{"n": [15]}]


def test_a_refused_value_leaves_the_wake_window_open(heard):
    recognizer = Recognizer(table(STOPPING))
    recognizer.only(room="bedroom")
    slots = heard(recognizer, "computer " + KITCHEN_ON, BEDROOM_OFF)
    assert slots == [{}, {"state": "off", "room": "bedroom"}]


@pytest.mark.parametrize(
    ("slots", "message"),
    [({"rom": "kitchen"}, "no slot 'rom'"), ({"room": ["Kitchen"]}, "the value 'Kitchen'")],
)
def test_a_misspelling_is_refused_and_changes_nothing(heard, slots, message):
    recognizer = Recognizer(table(LIGHTS))
    with pytest.raises(ValueError, match=message):
        recognizer.only("order", **slots)
    assert heard(recognizer, KITCHEN_ON)


@pytest.mark.parametrize("second_core", [False, True])
def test_on_a_board(second_core):
    result = run(
        f"""
        listener = harklet.listen("lamp.hark", second_core={second_core})
        listener.only(state="off", level=range(70, 80))
        for command in listener:
            print(command.slots)
        """,
        ON,
        DIM,
    )
    assert result.printed == ["{'level': 75}"]
