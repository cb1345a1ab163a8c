"""Hands each command to Home Assistant. Fill in the settings, and flash it."""

import asyncio

from harklet.home_assistant import HomeAssistant

WIFI_NAME = ""
WIFI_PASSWORD = ""
BROKER = ""  # the MQTT broker's address. With the Mosquitto add-on, Home Assistant's own
PORT = 1883
USER = ""
PASSWORD = ""
NAME = "Harklet"  # of this board, in Home Assistant


async def main() -> None:
    home = HomeAssistant(BROKER, PORT, USER, PASSWORD, name=NAME, wifi=(WIFI_NAME, WIFI_PASSWORD))
    async for command in home.listen("home.hark"):
        home.send(command)


asyncio.run(main())
