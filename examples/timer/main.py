"""A kitchen timer that asks "For how long?" if it is not told. A buzzer is on pin 15."""

import time

from machine import Pin

import harklet

RING_MS = 3000

buzzer = Pin(15, Pin.OUT)
due = None  # in ticks


def expect_a_request() -> None:
    listener.only("start", "cancel")


def ask_how_long() -> None:
    print("For how long?")
    listener.only("answer", "cancel")
    listener.wake()  # so that the answer needs no wake phrase


def on_event(name: str, detail: object) -> None:
    if name == "wake_expired":
        expect_a_request()


def ring() -> None:
    listener.pause()  # it would only hear itself
    buzzer.on()
    time.sleep_ms(RING_MS)
    buzzer.off()
    listener.resume()


listener = harklet.listen("timer.hark", on_event=on_event)
expect_a_request()
while True:
    command = listener.next(100)
    if due is not None and time.ticks_diff(time.ticks_ms(), due) >= 0:
        due = None
        ring()
    if not command or command.intent == "WAKE":
        continue
    expect_a_request()
    if command.intent == "cancel":
        due = None
        print("Cancelled.")
    elif "minutes" in command.slots:
        due = time.ticks_add(time.ticks_ms(), 60_000 * command.slots["minutes"])
        print(command.slots["minutes"], "minutes, starting now.")
    else:
        ask_how_long()
