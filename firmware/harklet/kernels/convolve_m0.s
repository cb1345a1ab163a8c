@ `network.convolve` for the Cortex-M0+.

channel .req r0
past .req r1
stream .req r2
delayed .req r3                         @ the offset of the past value that stays in the stream
total .req r4
value .req r5
tap .req r6
inputs .req r8
minus_bias .req r9
listed .req r10                         @ the past of the last channel that was listed
past_end .req r12
room .req lr

.macro add_tap n
    ldrb tap, [channel, #Channel.taps+\n]
    subs tap, #128
    muls tap, value
    adds total, total, tap
.endm

.macro new_room register
    movs \register, #RUN_TOTAL>>3
    lsls \register, \register, #3
    adds \register, #RUN_TOTAL&7
.endm

    push {r4, r5, r6, r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    push {r4, r5, r6}
    mov inputs, r3
    movs r4, #1
    lsls r4, r4, #15
    rsbs r4, r4, #0
    mov minus_bias, r4
    new_room r4
    mov room, r4
    ldrh r4, [channel, #Filter.count]
    lsls r4, r4, #3
    adds r4, r4, past
    mov past_end, r4
    ldrh r4, [channel, #Filter.delay]
    movs delayed, #3
    subs delayed, delayed, r4
    lsls delayed, delayed, #1
    mov listed, past
    adds channel, #Filter.channels
    b filter
append:
    mov room, r5
    mov r5, listed
    subs r5, past, r5
    mov listed, past
    mov r7, inputs
    stm r7!, {total, r5}
    mov inputs, r7
next:
    adds channel, #Channel.SIZE
    adds past, #Past.SIZE
    adds stream, #2
    cmp past, past_end
    beq done
filter:
    ldr value, [past, #0]
    sxth r7, value                      @ the mean
    asrs value, value, #16
    ldrb total, [channel, #Channel.taps]
    subs total, #128
    muls total, r7
    add_tap 1
    subs value, value, r7
    ldrb tap, [channel, #Channel.shifts]
    lsls tap, tap, #29
    lsrs tap, tap, #29                  @ clears the carry, which a shift by nothing would leave
    asrs value, tap
    adcs r7, value                      @ the last bit to go rounds it
    strh r7, [past, #0]
    ldr r7, [past, #4]
    strh r7, [past, #2]
    sxth value, r7
    add_tap 2
    asrs value, r7, #16
    strh value, [past, #4]
    add_tap 3
    ldrh value, [stream, #0]
    strh value, [past, #6]
    sxth value, value
    add_tap 4
    ldrh value, [past, delayed]
    strh value, [stream, #0]

    ldrb tap, [channel, #Channel.shifts]
    lsrs tap, tap, #3
    asrs total, tap
    ldrh tap, [channel, #Channel.bias]
    add tap, minus_bias
    adds total, total, tap
    ble next
    cmp total, #127
    bgt too_large
limited:
    mov r5, room
    subs r5, r5, total
    bpl append
    movs r5, #0                         @ end the run
    movs r6, #0
    mov r7, inputs
    stm r7!, {r5, r6}
    mov inputs, r7
    new_room r5
    subs r5, r5, total
    b append
too_large:
    movs total, #127
    b limited
done:
    movs r4, #0
    mov r5, listed
    subs r5, past, r5
    mov r7, inputs
    stm r7!, {r4, r5}
    pop {r4, r5, r6}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    pop {r4, r5, r6, r7, pc}
