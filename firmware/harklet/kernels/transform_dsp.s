@ `fft.transform` for the Cortex-M4 and M33, with no spills.
@ On the stack: the points, the twiddles, and the twiddles' stride.

at .req r0
gap .req r1                             @ between a butterfly's points
twiddles .req r10
half .req r11                           @ of a twiddle's unit, for rounding
points_end .req r12
other .req lr

.macro butterfly                        @ a to d are in r2 to r9. Leaves a in r2, r3; b in r8, r9;
    adds r2, r2, r6                     @ c in r4, r5; and d in r6, r7
    adds r3, r3, r7                     @ r2, r3: a + c
    sub.w r6, r2, r6, lsl #1
    sub.w r7, r3, r7, lsl #1            @ r6, r7: a - c
    sub.w other, r8, r4
    add r4, r8
    sub.w r8, r5, r9                    @ r8, other: (b - d) / i
    add r5, r9                          @ r4, r5: b + d
    adds r2, r2, r4
    adds r3, r3, r5
    sub.w r4, r2, r4, lsl #1
    sub.w r5, r3, r5, lsl #1
    add r8, r6
    add.w r9, r7, other
    rsb r6, r8, r6, lsl #1
    sub.w r7, r7, other
.endm

.macro rotate re, im, n                 @ and store
    ldrsh.w r3, [twiddles, #\n*Twiddle.SIZE+Twiddle.cos]
    ldrsh.w other, [twiddles, #\n*Twiddle.SIZE+Twiddle.sin]
    mla r2, \re, r3, half
    mla r3, \im, r3, half
    mla r2, \im, other, r2
    mls r3, \re, other, r3
    asrs r2, r2, #12
    asrs r3, r3, #12
    add at, gap
    strd r2, r3, [at, #0]
.endm

    push.w {r4, r5, r6, r7, r8, r9, r10, r11, lr}
    movw half, #2048
    addw points_end, at, #POINTS*Point.SIZE
    movs r2, #3*Twiddle.SIZE
    push {at, r1, r2}
    movw gap, #POINTS//4*Point.SIZE
stage:
    ldr r2, [sp, #4]
    mov twiddles, r2
rotating:
    ldrd r2, r3, [at, #0]
    add.w r8, at, gap
    ldrd r4, r5, [r8, #0]
    add r8, gap
    ldrd r6, r7, [r8, #0]
    add r8, gap
    ldrd r8, r9, [r8, #0]
    butterfly
    strd r2, r3, [at, #0]
    rotate r8, r9, 0
    rotate r4, r5, 1
    rotate r6, r7, 2
    add at, gap
    cmp at, points_end
    blo rotating

    ldr r3, [sp, #8]                    @ the next angle
    add twiddles, r3
    sub.w r2, at, points_end
    adds r2, #Point.SIZE
    ldr at, [sp, #0]
    add at, r2
    cmp r2, gap
    blo rotating
    lsls r3, r3, #2
    str r3, [sp, #8]
    ldr at, [sp, #0]
    lsrs gap, gap, #2
    cmp gap, #Point.SIZE
    bne stage

last_stage:
    ldm.w at, {r2, r3, r4, r5, r6, r7, r8, r9}
    butterfly
    stm.w at!, {r2, r3, r8, r9}
    stm at!, {r4, r5, r6, r7}
    cmp at, points_end
    bne last_stage
    add sp, #12
    pop.w {r4, r5, r6, r7, r8, r9, r10, r11, pc}
