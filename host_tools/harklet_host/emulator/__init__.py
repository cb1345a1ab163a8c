"""Boards without hardware: desktop MicroPython, or a whole Pico, behind a serial port."""
