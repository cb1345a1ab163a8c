"""The board as a device in Home Assistant, by MQTT discovery."""

import json
from binascii import hexlify

import machine

from . import listen
from .mqtt import Broker
from .numerals import in_digits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .command import Command
    from .listener import Listener


class HomeAssistant:
    """`name` is the device's, and `prefix` that of discovery. The rest is as for `Broker`.

    Topics hold only the chip's number, so no name can change where a message goes.
    """

    def __init__(
        self, *address: "Any", name: str = "Harklet", prefix: str = "homeassistant", **more: "Any"
    ) -> None:
        self._id = hexlify(machine.unique_id()).decode()
        self._topic = "harklet/" + self._id
        self._name, self._prefix = name, prefix
        self._intents: list[str] = []
        more["status"] = self._topic + "/status"
        self.broker = Broker(*address, **more)

    def listen(self, *arguments: "Any", **settings: "Any") -> "Listener":
        """As `harklet.listen`. Home Assistant is told of the grammar's intents."""
        listener = listen(*arguments, **settings)
        self._announce([intent[0] for intent in listener._recognizer._table.grammar["intents"]])
        return listener

    def send(self, command: "Command") -> None:
        """Returns at once."""
        if command.intent not in self._intents:  # of a grammar that was loaded since
            self._announce(self._intents + [command.intent])  # noqa: RUF005
        fields = command.as_dict()
        fields["event_type"] = command.intent
        fields["sentence"] = in_digits(command.text, command.slots)
        self.broker.publish(self._topic + "/command", json.dumps(fields))

    def _announce(self, intents: "list[str]") -> None:
        self._intents = intents
        unique = "harklet_" + self._id
        description = {
            "name": "Command",
            "unique_id": unique + "_command",
            "icon": "mdi:microphone-message",
            "state_topic": self._topic + "/command",
            "availability_topic": self._topic + "/status",
            "event_types": intents,
            "device": {"identifiers": [unique], "name": self._name, "model": "Harklet"},
            "origin": {"name": "Harklet"},
        }
        self.broker.retain(f"{self._prefix}/event/{unique}/config", json.dumps(description))
