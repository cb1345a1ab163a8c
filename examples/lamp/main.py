"""A lamp: an LED, with its resistor, from pin 15 to GND."""

from machine import PWM, Pin

import harklet

lamp = PWM(Pin(15), freq=1000)

for command in harklet.listen("lamp.hark"):
    if command.intent == "switch":
        lamp.duty_u16(65535 if command.slots["state"] == "on" else 0)
    elif command.intent == "dim":
        lamp.duty_u16(command.slots["level"] * 65535 // 100)
