"""Yours to fill in. Copy it to the board with `mpremote cp config.py :`."""

WIFI_NAME = ""  # empty if the board is on the network already
WIFI_PASSWORD = ""
BROKER = ""  # its address
PORT = 1883
USER = ""
PASSWORD = ""
