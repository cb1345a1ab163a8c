"""The virtual board's UART, I2C and SPI. What is written to them is logged."""

# mypy: ignore-errors

import errno

from virtual_clock import output, uptime_us
from virtual_host import config, uart_input

_devices = {address: bytearray(registers) for address, registers in config.pop("i2c") or ()}
_pointers = {}  # each device's next register


class UART:
    """Receives the host's bytes once, as fast as the line carries them."""

    def __init__(self, number: int, baudrate: int = 115200, **settings: object) -> None:
        self._bytes_per_s = baudrate // 10
        self._began_us = uptime_us()
        self._size = uart_input.seek(0, 2)
        uart_input.seek(0)

    def any(self) -> int:
        arrived = (uptime_us() - self._began_us) * self._bytes_per_s // 1_000_000
        return min(arrived, self._size) - uart_input.tell()

    def read(self, count: int = 1 << 30) -> bytes | None:
        return uart_input.read(min(count, self.any())) or None

    def readline(self) -> bytes | None:
        return uart_input.readline(self.any()) or None

    def readinto(self, buffer: bytearray) -> int | None:
        return uart_input.readinto(buffer, min(len(buffer), self.any())) or None

    def write(self, data: bytes | str) -> int:
        output("uart", data if isinstance(data, str) else "".join(map(chr, data)))
        return len(data)


class I2C:
    """A device is a row of registers, and the first byte that is written to it chooses one.

    If the test names no device, every address answers, with zeros.
    """

    def __init__(self, *arguments: object, **settings: object) -> None:
        """All buses are one."""

    init = __init__

    def scan(self) -> list:
        return sorted(_devices)

    def _registers(self, address: int) -> bytearray:
        if _devices and address not in _devices:
            raise OSError(errno.EIO if config["port"] == "rp2" else errno.ENODEV)
        return _devices.get(address, bytearray())

    def _store(self, address: int, register: int, content: bytes) -> None:
        registers = self._registers(address)
        _pointers[address] = register
        for at in range(register, min(register + len(content), len(registers))):
            registers[at] = content[at - register]

    def writeto(self, address: int, buffer: bytes, stop: bool = True) -> int:
        content = bytes(buffer)
        self._store(address, content[0] if content else 0, content[1:])
        output("i2c", (address, content.hex()))
        return len(content)

    def writevto(self, address: int, buffers: list, stop: bool = True) -> int:
        return self.writeto(address, b"".join(map(bytes, buffers)))

    def writeto_mem(self, address: int, register: int, buffer: bytes, *, addrsize: int = 8) -> None:
        self._store(address, register, bytes(buffer))
        output("i2c", (address, (register.to_bytes(addrsize // 8, "big") + bytes(buffer)).hex()))

    def readfrom(self, address: int, count: int, stop: bool = True) -> bytes:
        return self.readfrom_mem(address, _pointers.get(address, 0), count)

    def readfrom_into(self, address: int, buffer: bytearray, stop: bool = True) -> None:
        buffer[:] = self.readfrom(address, len(buffer))

    def readfrom_mem(self, address: int, register: int, count: int, *, addrsize: int = 8) -> bytes:
        content = bytes(self._registers(address)[register : register + count])
        _pointers[address] = register + count
        return content + bytes(count - len(content))

    def readfrom_mem_into(
        self, address: int, register: int, buffer: bytearray, *, addrsize: int = 8
    ) -> None:
        buffer[:] = self.readfrom_mem(address, register, len(buffer))


class SPI:
    """Nothing answers, so it reads zeros."""

    LSB, MSB = range(2)
    _PIECE = 512  # bytes in one entry of the log, so that a frame buffer is not copied whole

    def __init__(self, *arguments: object, **settings: object) -> None:
        """All buses are one."""

    init = deinit = __init__

    def write(self, buffer: bytes) -> None:
        view = memoryview(buffer)
        for at in range(0, len(view), SPI._PIECE):
            output("spi", bytes(view[at : at + SPI._PIECE]).hex())

    def read(self, count: int, write: int = 0) -> bytes:
        return bytes(count)

    def readinto(self, buffer: bytearray, write: int = 0) -> None:
        for at in range(len(buffer)):
            buffer[at] = 0

    def write_readinto(self, written: bytes, buffer: bytearray) -> None:
        self.write(written)
        self.readinto(buffer)
