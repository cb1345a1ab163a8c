"""A two-wheeled robot that always hears "stop". Its motor driver's inputs are pins 2 to 5."""

import asyncio

from machine import Pin

import harklet

LONGEST_MOVE_S = 20  # speech can be missed, so no move goes on for ever
# Left forward, left backward, right forward, right backward.
INPUTS = [Pin(number, Pin.OUT) for number in (2, 3, 4, 5)]
MOVES = {"forward": "1010", "backward": "0101", "left": "0110", "right": "1001"}

moving = None


def set_motors(levels: str) -> None:
    for number, pin in enumerate(INPUTS):
        pin.value(levels[number] == "1")


def stop() -> None:
    global moving
    if moving:
        moving.cancel()
        moving = None
    set_motors("0000")


async def move(direction: str) -> None:
    set_motors(MOVES[direction])
    await asyncio.sleep(LONGEST_MOVE_S)
    set_motors("0000")


def on_event(name: str, detail: object) -> None:
    if name in ("overrun", "mic_fault"):  # "stop" may have gone unheard
        stop()


async def main() -> None:
    global moving
    with harklet.listen("robot.hark", on_event=on_event) as listener:
        async for command in listener:
            if command.intent != "WAKE":
                stop()
            if "direction" in command.slots:
                moving = asyncio.create_task(move(command.slots["direction"]))


try:
    asyncio.run(main())
finally:
    set_motors("0000")
