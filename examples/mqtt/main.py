"""Publishes each command as JSON to an MQTT broker, from a board with Wi-Fi."""

import asyncio
import json

import config

import harklet
from harklet.mqtt import Broker, topic


async def main() -> None:
    wifi = (config.WIFI_NAME, config.WIFI_PASSWORD)
    broker = Broker(config.BROKER, config.PORT, config.USER, config.PASSWORD, wifi=wifi)
    async for command in harklet.listen("house.hark"):
        broker.publish(topic("harklet", command.intent), json.dumps(command.as_dict()))


asyncio.run(main())
