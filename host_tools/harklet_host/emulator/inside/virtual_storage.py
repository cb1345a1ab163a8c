"""The virtual board's flash chip: a file on the host, under a real littlefs or FAT."""

# mypy: ignore-errors

from virtual_host import config, disk

_BLOCK_COUNT, _BLOCK_SIZE = 4, 5  # ioctl's requests


class Chip:
    block_size = 512 if config["port"] == "stm32" else 4096

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        disk.seek(block * self.block_size + offset)
        disk.readinto(buffer)

    def writeblocks(self, block: int, buffer: bytes, offset: int = 0) -> None:
        disk.seek(block * self.block_size + offset)
        disk.write(buffer)

    def ioctl(self, request: int, argument: int) -> int:
        if request == _BLOCK_COUNT:
            return config["disk_bytes"] // self.block_size
        return self.block_size if request == _BLOCK_SIZE else 0


chip = Chip()
