"""Publishes each command as JSON to an MQTT broker, from a board with Wi-Fi.

The usual `umqtt.simple` blocks while it waits, and sound would be lost. So this speaks the
three packets that it needs (MQTT 3.1.1) over asyncio, on a connection for each command.
"""

import asyncio
import json

import config

import harklet

CONNECT, PUBLISH_AT_LEAST_ONCE, DISCONNECT = 0x10, 0x32, 0xE0
TIMEOUT_S = 5


def string(text: str) -> bytes:
    data = text.encode()
    return len(data).to_bytes(2, "big") + data


def packet(kind: int, body: bytes) -> bytes:
    head, size = [kind], len(body)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    head.append(size)
    return bytes(head) + body


async def publish(topic: str, message: str) -> None:
    flags, login = 0x02, string("")  # a clean session, under a name that the broker picks
    if config.USER:
        flags, login = 0xC2, login + string(config.USER) + string(config.PASSWORD)
    reader, writer = await asyncio.open_connection(config.BROKER, config.PORT)
    try:
        writer.write(packet(CONNECT, string("MQTT") + bytes((4, flags, 0, 60)) + login))
        await writer.drain()
        if (await reader.readexactly(4))[3]:
            raise OSError("the broker refuses this user")
        writer.write(packet(PUBLISH_AT_LEAST_ONCE, string(topic) + b"\0\1" + message.encode()))
        await writer.drain()
        await reader.readexactly(4)
        writer.write(packet(DISCONNECT, b""))
        await writer.drain()
    finally:
        await writer.wait_closed()


async def main() -> None:
    # Listen first: the table needs large blocks of memory.
    with harklet.listen("house.hark") as listener:
        if config.WIFI_NAME:
            import network

            wifi = network.WLAN(network.STA_IF)
            wifi.active(True)
            wifi.connect(config.WIFI_NAME, config.WIFI_PASSWORD)
        async for command in listener:
            sending = publish("harklet/" + command.intent, json.dumps(command.as_dict()))
            try:
                await asyncio.wait_for(sending, TIMEOUT_S)
            except (OSError, EOFError, asyncio.TimeoutError) as error:  # noqa: UP041
                print("not published:", repr(error))  # a late command is worse than none


asyncio.run(main())
