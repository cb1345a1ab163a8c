@ `network.convolve` for the Cortex-M4 and M33, whose SMLAD does two taps at once.

channel .req r0
past .req r1
stream .req r2
inputs .req r3
total .req r4
rest .req r5                            @ of the channel: tap 4, the shifts and the bias
delayed .req r10                        @ which of the past values stays in the stream
listed .req r11                         @ the past of the last channel that was listed
past_end .req r12
room .req lr

    push.w {r4, r5, r6, r7, r8, r9, r10, r11, lr}
    ldrh r4, [channel, #Filter.count]
    add.w past_end, past, r4, lsl #3
    ldrh r4, [channel, #Filter.delay]
    movs r5, #3
    sub.w delayed, r5, r4
    movw room, #RUN_TOTAL
    mov listed, past
    adds channel, #Filter.channels
    b filter
skip:
    adds past, #Past.SIZE
    cmp past, past_end
    beq done
filter:
    ldm channel!, {total, rest}
    ldrd r6, r7, [past, #0]
    pkhbt r8, r6, r7, lsl #16           @ values 0 and 2
    pkhtb r7, r7, r6, asr #16           @ values 1 and 3
    eor total, total, #0x80808080
    sxtb16 r9, total, ror #8
    sxtb16 total, total
    smuad total, total, r8
    smlad total, r9, r7, total

    sxth.w r9, r6                        @ move the mean toward value 1
    rsb r6, r9, r6, asr #16
    ubfx r9, rest, #8, #3
    adds r6, #0                         @ clears the carry, which a shift by nothing would leave
    asrs.w r6, r6, r9
    adc.w r6, r6, r8                    @ the last bit to go rounds it
    pkhbt r6, r6, r8
    ldrsh.w r8, [stream, #0]
    lsrs r7, r7, #16
    pkhbt r7, r7, r8, lsl #16
    strd r6, r7, [past, #0]
    ldrh.w r6, [past, delayed, lsl #1]
    strh r6, [stream], #2

    uxtb r6, rest
    subs r6, #128
    mla total, r6, r8, total
    ubfx r6, rest, #11, #5
    asrs total, r6
    add.w total, total, rest, lsr #16
    subs.w total, total, #0x8000
    ble skip
    usat total, #7, total
    subs.w room, room, total
    bmi end_run
append:
    sub.w r5, past, listed
    mov listed, past
    stm inputs!, {total, r5}
    adds past, #Past.SIZE
    cmp past, past_end
    bne filter
done:
    movs r4, #0
    sub.w r5, past, listed
    stm inputs!, {r4, r5}
    pop.w {r4, r5, r6, r7, r8, r9, r10, r11, pc}
end_run:
    movs r5, #0
    movs r6, #0
    stm inputs!, {r5, r6}
    movw room, #RUN_TOTAL
    sub.w room, room, total
    b append
