"""A real MQTT broker on the loopback address, for a virtual board to publish to."""

import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any, Self

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from harklet_host.errors import HarkletError

HOST = "127.0.0.1"
_PATIENCE_S = 5
_MARK = "mark"  # a topic of its own, to learn that all before it has arrived


class Mosquitto:
    """Runs within `with`, and notes every message. With a `user`, it admits no one else."""

    def __init__(self, user: str = "", password: str = "") -> None:
        with socket.create_server((HOST, 0)) as unused:
            self.port: int = unused.getsockname()[1]
        self.settings = {"BROKER": HOST, "PORT": self.port, "USER": user, "PASSWORD": password}
        self._login = user, password
        self._messages: list[mqtt.MQTTMessage] = []
        self._arrival = threading.Condition()

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="harklet-")
        folder = Path(self._folder.name)
        lines = [f"listener {self.port} {HOST}", "user root"]  # which is: stay who you are
        if self._login[0]:
            passwords = folder / "passwords"
            passwords.write_text(":".join(self._login) + "\n", "utf-8")
            subprocess.run([_find("mosquitto_passwd"), "-U", passwords], check=True)
        lines.append(f"password_file {passwords}" if self._login[0] else "allow_anonymous true")
        (folder / "settings").write_text("\n".join(lines) + "\n")
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self._folder.cleanup()

    def start(self) -> None:
        """With nothing retained."""
        command = [_find("mosquitto"), "-c", str(Path(self._folder.name, "settings"))]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        log = self._process.stderr
        if not log or not any("running" in line for line in log):
            raise HarkletError(f"Mosquitto does not start on port {self.port}")
        threading.Thread(target=log.read, daemon=True).start()
        self._client = mqtt.Client(CallbackAPIVersion.VERSION2)
        if self._login[0]:
            self._client.username_pw_set(*self._login)
        self._client.on_message = self._note
        self._client.connect(HOST, self.port)
        self._client.subscribe("#")
        self._client.loop_start()
        self._catch_up()

    def stop(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self._process.kill()
        self._process.wait()

    def received(self, pattern: str, at_least: int = 0) -> list[str]:
        """The messages so far whose topics match. It waits a while for `at_least` so many."""

        def matching() -> list[str]:
            found = (it for it in self._messages if mqtt.topic_matches_sub(pattern, it.topic))
            return [message.payload.decode() for message in found if message.topic != _MARK]

        self._catch_up()
        with self._arrival:
            self._arrival.wait_for(lambda: len(matching()) >= at_least, _PATIENCE_S)
            return matching()

    def _catch_up(self) -> None:
        with self._arrival:
            count = len(self._messages)
            self._client.publish(_MARK)
            self._arrival.wait_for(
                lambda: any(it.topic == _MARK for it in self._messages[count:]), _PATIENCE_S
            )

    def _note(self, client: mqtt.Client, data: Any, message: mqtt.MQTTMessage) -> None:
        with self._arrival:
            self._messages.append(message)
            self._arrival.notify_all()


def _find(name: str) -> str:
    program = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not program:
        raise HarkletError(f"this test needs {name}; install Mosquitto (apt install mosquitto)")
    return program
