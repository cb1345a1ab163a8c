"""The virtual board's `neopixel`. Each `write` logs the colours, under the pin's name."""

# mypy: ignore-errors

from virtual_clock import output


class NeoPixel:
    ORDER = (1, 0, 2, 3)  # where red, green, blue and white lie in `buf`

    def __init__(self, pin: object, n: int, bpp: int = 3, timing: object = 1) -> None:
        self.pin, self.n, self.bpp = pin, n, bpp
        self.buf = bytearray(n * bpp)

    def __len__(self) -> int:
        return self.n

    def _places(self, pixel: int) -> list:
        return [pixel * self.bpp + place for place in self.ORDER[: self.bpp]]

    def __getitem__(self, pixel: int) -> tuple:
        return tuple(self.buf[place] for place in self._places(pixel))

    def __setitem__(self, pixel: int, colour: tuple) -> None:
        for number, place in enumerate(self._places(pixel)):
            self.buf[place] = colour[number]

    def fill(self, colour: tuple) -> None:
        for pixel in range(self.n):
            self[pixel] = colour

    def write(self) -> None:
        output(self.pin.name, [self[pixel] for pixel in range(self.n)])
