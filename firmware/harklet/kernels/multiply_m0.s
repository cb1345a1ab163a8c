@ `dense.multiply` for the Cortex-M0+, on which LLVM leaves r8 to r12 idle and spills the sums.
@ Each run's sums are pushed on the stack, above which are the list, pairs, stream, groups,
@ shift and residual.

entry .req r0
pairs .req r1
weights .req r2
activation .req r3
pair .req r4
codes .req r5

.macro add_pair total                   @ from the code in the low 8 bits of `pair`
    lsls pair, pair, #2
    ldr pair, [pairs, pair]
    muls pair, activation
    add \total, pair
.endm

.macro add_word at, a, b, c, d          @ of four codes
    ldr codes, [weights, #\at]
    uxtb pair, codes
    add_pair \a
    lsrs pair, codes, #24
    add_pair \d
    rev16 codes, codes
    uxtb pair, codes
    add_pair \b
    lsrs pair, codes, #24
    add_pair \c
.endm

    push {r4, r5, r6, r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4, r5, r6, r7}
    ldrb r4, [r1, #Dense.groups]
    ldrb r5, [r1, #Dense.shift]
    rsbs r6, r3, #0
    mov r3, r2
    mov weights, r1
    adds weights, #Dense.weights
    ldr pairs, [r0, #Product.pairs]
    ldr entry, [r0, #Product.inputs]
    push {entry, pairs, r3, r4, r5, r6}
    mov r5, sp
group:
    push {r5}                           @ under each run's sums: where the six are
    movs r6, #1
    lsls r6, r6, #15
    mov r7, r6
    mov r8, r6
    mov r9, r6
    mov r10, r6
    mov r11, r6
    mov r12, r6
    mov lr, r6
    b next
column:
    add_word 0, r6, r7, r8, r9
    add_word 4, r10, r11, r12, lr
next:
    ldm entry!, {activation, pair}
    add weights, pair
    cmp activation, #0
    bne column
    pop {r5}
    cmp pair, #0
    mov r3, r12
    push {r3, lr}
    mov r3, r10
    mov r4, r11
    push {r3, r4}
    mov r3, r8
    mov r4, r9
    push {r3, r4}
    push {r6, r7}
    beq group

sums .req r0
stream .req r1
even .req r3
odd .req r4
shift .req r7
even_bias .req r8                       @ minus the bias of every run
earlier .req r9                         @ the offset from the last run's sums to the first's
sums_end .req r10
minus_bias .req r11
residual .req r12                       @ a mask

.macro saturate row, back
    asrs \row, \row, #31
    movs r6, #1
    lsls r6, r6, #15
    subs r6, #1
    eors \row, r6
    b \back
.endm

    mov lr, r5
    mov sums, sp
    subs r3, sums, r5
    lsls r4, r3, #10
    mov even_bias, r4
    rsbs r3, r3, #0
    subs r3, #32
    mov earlier, r3
    subs r3, r5, r3
    mov sums_end, r3
    movs r3, #1
    lsls r3, r3, #15
    rsbs r3, r3, #0
    mov minus_bias, r3
    ldr stream, [r5, #8]
    ldr shift, [r5, #16]
    ldr r3, [r5, #20]
    mov residual, r3
rows:
    ldm sums!, {odd}
    uxth even, odd
    asrs odd, odd, #16
    add even, even_bias
    mov r5, earlier
    cmp r5, #0
    bne add_runs
scale:
    ldrb r5, [weights, #RowPair.even_scale]
    muls even, r5
    asrs even, shift
    ldrb r5, [weights, #RowPair.even_bias_low]
    add even, r5
    ldrh r5, [weights, #RowPair.even_bias_high]
    lsrs r6, r5, #8
    muls odd, r6
    asrs odd, shift
    lsls r5, r5, #24
    lsrs r5, r5, #16
    add even, r5
    ldrh r5, [weights, #RowPair.odd_bias]
    add odd, r5
    adds weights, #RowPair.SIZE
    ldr r5, [stream, #0]
    mov r6, residual
    ands r5, r6
    sxth r6, r5
    add even, r6
    asrs r6, r5, #16
    add odd, r6
    add even, minus_bias
    add odd, minus_bias
    sxth r6, even
    cmp r6, even
    bne saturate_even
store_even:
    strh even, [stream, #0]
    sxth r6, odd
    cmp r6, odd
    bne saturate_odd
store_odd:
    strh odd, [stream, #2]
    adds stream, #4
    cmp sums, sums_end
    bne rows

    mov r5, lr
    mov sp, r5
    str stream, [sp, #8]
    ldr r0, [sp, #12]
    subs r0, #1
    beq done
    str r0, [sp, #12]
    ldr entry, [sp, #0]
    ldr pairs, [sp, #4]
    b group
add_runs:
    subs r5, #4
add_run:
    ldr r6, [sums, r5]
    uxth r6, r6
    add even, r6
    ldr r6, [sums, r5]
    asrs r6, r6, #16
    add odd, r6
    subs r5, #32
    bgt add_run
    b scale
saturate_even:
    saturate even, store_even
saturate_odd:
    saturate odd, store_odd
done:
    add sp, #24
    pop {r4, r5, r6, r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4, r5, r6, r7, pc}
