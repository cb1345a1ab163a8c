"""The PIO program that clocks an I2S microphone, and gives what `kernels.narrow` gives.

A frame is 128 cycles: 64 clocks, low on even cycles. Side-set bit 0 is SCK and bit 1 is WS.
Of the left channel's word it keeps the sign and the 15 bits that follow 3 bits of headroom,
and saturates if those 3 differ from the sign. Both ways take the same time.
"""

# The assembler supplies these names, by swapping this module's globals.
# ruff: noqa: F821
# mypy: ignore-errors

from rp2 import PIO, asm_pio


@asm_pio(sideset_init=(PIO.OUT_LOW, PIO.OUT_HIGH), fifo_join=PIO.JOIN_RX)
def receive() -> None:
    label("saturate")
    mov(isr, invert(x)).side(0b11)  # cycle 127
    wrap_target()
    in_(x, 15).side(0b00)  # cycle 0: the last frame's sample is whole
    push(noblock).side(0b01)
    set(x, 29).side(0b00)
    label("bit")
    in_(pins, 1).side(0b01)  # cycles 3 to 62: the top 30 bits
    jmp(x_dec, "bit").side(0b00)
    set(x, 27).side(0b01)
    label("right")
    mov(osr, isr).side(0b10)  # cycles 64 to 119: the right channel passes
    jmp(x_dec, "right").side(0b11)
    out(x, 3).side(0b10)  # the sign
    jmp(x_dec, "next").side(0b11)  # x is now the sign's opposite, in every bit
    label("next")
    mov(isr, invert(x)).side(0b10)
    out(y, 3).side(0b11)  # the headroom
    in_(y, 3).side(0b10)
    mov(y, invert(isr)).side(0b11)
    jmp(x_not_y, "saturate").side(0b10)
    out(x, 15).side(0b11)  # cycle 127
