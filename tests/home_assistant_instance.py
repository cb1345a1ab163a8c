"""A Home Assistant with MQTT, its intents and the blueprint alone, run by its own Python.

It takes a configuration folder and a broker's port, and prints what happens as JSON lines.
"""

import asyncio
import json
import sys

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.components.network import util
from homeassistant.config import async_hass_config_yaml
from homeassistant.setup import async_setup_component

LOOPBACK = "127.0.0.1"
PARTS = "homeassistant persistent_notification http mqtt light fan cover climate conversation"


def tell(*line):
    print(json.dumps(line, default=str), flush=True)


async def main(folder, port):
    util.async_get_source_ip = lambda target: LOOPBACK  # it would ask for routes to other hosts
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = await async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    assert await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    await core_config.async_process_ha_core_config(hass, {})
    for part in PARTS.split():
        assert await async_setup_component(hass, part, config), part

    flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
    certificates = {"set_client_cert": False, "set_ca_cert": "off"}
    answers = {"broker": LOOPBACK, "port": int(port), "other_settings": certificates}
    flow = await hass.config_entries.flow.async_configure(flow["flow_id"], answers)
    assert flow["type"] == "create_entry", flow
    assert await async_setup_component(hass, "automation", config)

    @core.callback
    def on_state(event):
        if (state := event.data["new_state"]) and state.domain == "event":
            tell("state", state.state, dict(state.attributes))
        elif (old := event.data["old_state"]) and old.attributes.get("current"):
            tell("running", state.attributes["current"], {})

    @core.callback
    def on_call(event):
        tell("call", "{domain}.{service}".format(**event.data), event.data["service_data"])

    hass.bus.async_listen("state_changed", on_state)
    hass.bus.async_listen("call_service", on_call)
    await hass.async_start()
    await asyncio.to_thread(sys.stdin.read)
    await hass.async_stop()


asyncio.run(main(*sys.argv[1:]))
