@ `dense.multiply` for the Cortex-M4 and M33. It needs all 14 registers, and LLVM spills some.
@ Each run's sums are pushed on the stack, above which are the list, pairs, stream, groups,
@ shift and residual.

entry .req r0
pairs .req r1
weights .req r2
activation .req r3
pair .req r4
codes .req r5

.macro add_pair total                   @ from the code in `pair`
    ldr.w pair, [pairs, pair, lsl #2]
    mla \total, pair, activation, \total
.endm

.macro add_word at, a, b, c, d          @ of four codes
    ldr codes, [weights, #\at]
    uxtb pair, codes
    add_pair \a
    ubfx pair, codes, #8, #8
    add_pair \b
    ubfx pair, codes, #16, #8
    add_pair \c
    lsrs pair, codes, #24
    add_pair \d
.endm

.macro take_entry
    ldm entry!, {activation, pair}
    add weights, pair
.endm

.macro add_column
    add_word 0, r6, r7, r8, r9
    add_word 4, r10, r11, r12, lr
.endm

    push.w {r4, r5, r6, r7, r8, r9, r10, r11, lr}
    ldrb r4, [r1, #Dense.groups]
    ldrb r5, [r1, #Dense.shift]
    rsbs r6, r3, #0
    mov r3, r2
    addw weights, r1, #Dense.weights
    ldr pairs, [r0, #Product.pairs]
    ldr entry, [r0, #Product.inputs]
    push {entry, pairs, r3, r4, r5, r6}
    mov r5, sp
group:
    push {r5}                           @ under each run's sums: where the six are
    movw r6, #BIAS
    mov r7, r6
    mov r8, r6
    mov r9, r6
    mov r10, r6
    mov r11, r6
    mov r12, r6
    mov lr, r6
    b next
columns:                                @ two at a time, as a taken branch costs three cycles
    add_column
    take_entry
    cbz activation, run_ends
    add_column
next:
    take_entry
    cmp activation, #0
    bne columns
run_ends:
    pop {r5}
    push.w {r6, r7, r8, r9, r10, r11, r12, lr}
    cmp pair, #0
    beq group

sums .req r0
stream .req r1
even .req r3
odd .req r4
shift .req r7
even_bias .req r8                       @ minus the bias of every run
earlier .req r9                         @ where the sums of the runs before the last begin
residual .req r12                       @ a mask
frame .req lr

    mov frame, r5
    mov sums, sp
    addw earlier, sums, #32
    subs r3, sums, r5
    lsls r3, r3, #10
    mov even_bias, r3
    ldr stream, [r5, #8]
    ldrd shift, residual, [r5, #16]
rows:
    ldr odd, [sums, #0]
    uxtah even, even_bias, odd
    asrs odd, odd, #16
    cmp earlier, frame
    beq scale
    addw r5, sums, #32
add_run:
    ldr r6, [r5], #32
    uxtah even, even, r6
    add.w odd, odd, r6, asr #16
    cmp r5, frame
    blo add_run
scale:
    ldrh r5, [weights, #RowPair.even_scale]
    uxtb r6, r5
    muls even, r6
    asrs even, shift
    add.w even, even, r5, lsr #8
    ldrh r5, [weights, #RowPair.even_bias_high]
    uxtb r6, r5
    add.w even, even, r6, lsl #8
    lsrs r6, r5, #8
    muls odd, r6
    asrs odd, shift
    ldrh r5, [weights, #RowPair.odd_bias]
    add odd, r5
    adds weights, #RowPair.SIZE
    ldr r5, [stream, #0]
    and.w r5, r5, residual
    sxtah even, even, r5
    add.w odd, odd, r5, asr #16
    usat even, #16, even
    usat odd, #16, odd
    pkhbt even, even, odd, lsl #16
    eor even, even, #0x80008000         @ takes off the biases
    stm stream!, {even}
    adds sums, #4
    cmp sums, earlier
    bne rows

    mov r5, frame
    mov sp, r5
    str stream, [sp, #8]
    ldr r0, [sp, #12]
    subs r0, #1
    beq done
    str r0, [sp, #12]
    ldrd entry, pairs, [sp, #0]
    b group
done:
    add sp, #24
    pop.w {r4, r5, r6, r7, r8, r9, r10, r11, pc}
