@ `fft.transform` for the Cortex-M0+, with r8 to r12 in place of LLVM's spills.
@ On the stack: the points, the twiddles and the twiddles' stride.

at .req r0
gap .req r8                             @ from the end of a butterfly's point to its next
half .req r9                            @ of a twiddle's unit, for rounding
twiddles .req r10
points_end .req lr

.macro rotate re, im, n                 @ and store
    mov r1, twiddles
    ldr r5, [r1, #\n*Twiddle.SIZE]
    sxth r1, r5
    asrs r5, r5, #16
    mov r7, r1
    muls r7, \re
    muls r1, \im
    muls \re, r5
    muls r5, \im
    adds r5, r5, r7
    subs r7, r1, \re
    add r5, half
    add r7, half
    asrs r5, r5, #12
    asrs r7, r7, #12
    add at, gap
    stm at!, {r5, r7}
.endm

    push {r4, r5, r6, r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4, r5, r6, r7}
    movs r2, #1
    lsls r2, r2, #11
    mov half, r2
    adds r2, r0, r2                     @ the points take 2**11 bytes too
    mov points_end, r2
    movs r2, #3*Twiddle.SIZE
    push {r0, r1, r2}
    movs r2, #POINTS//4-1
    lsls r2, r2, #3
stage:
    mov gap, r2
    ldr at, [sp, #0]
    movs r1, #0                         @ no twiddles for an angle of 0
    mov twiddles, r1
butterfly:
    mov r1, at
    ldm r1!, {r2, r3}
    add r1, gap
    ldm r1!, {r4, r5}
    add r1, gap
    ldm r1!, {r6, r7}
    add r1, gap
    adds r2, r2, r6
    adds r3, r3, r7                     @ r2, r3: a + c
    lsls r6, r6, #1
    lsls r7, r7, #1
    subs r6, r2, r6
    subs r7, r3, r7
    mov r11, r6
    mov r12, r7                         @ r11, r12: a - c
    ldm r1!, {r6, r7}
    subs r1, r5, r7
    adds r5, r5, r7
    subs r7, r6, r4
    adds r4, r4, r6                     @ r1, r7: (b - d) / i. r4, r5: b + d
    subs r6, r2, r4
    adds r2, r2, r4
    subs r4, r3, r5
    adds r3, r3, r5                     @ r6, r4: the third point
    stm at!, {r2, r3}
    mov r2, r11
    mov r3, r12
    subs r5, r2, r1
    mov r11, r5
    subs r5, r3, r7
    mov r12, r5                         @ r11, r12: the fourth
    adds r2, r2, r1
    adds r3, r3, r7                     @ r2, r3: the second
    mov r1, twiddles
    cmp r1, #0
    beq unrotated
    rotate r2, r3, 0
    rotate r6, r4, 1
    mov r2, r11
    mov r3, r12
    rotate r2, r3, 2
    add at, gap
    cmp at, points_end
    blo butterfly
    b next_angle
unrotated:
    add at, gap
    stm at!, {r2, r3}
    add at, gap
    mov r7, r4
    stm at!, {r6, r7}
    add at, gap
    mov r2, r11
    mov r3, r12
    stm at!, {r2, r3}
    add at, gap
    cmp at, points_end
    blo butterfly
    ldr r1, [sp, #4]
    mov twiddles, r1
next_angle:
    ldr r3, [sp, #8]
    add twiddles, r3
    mov r1, points_end
    subs r2, at, r1
    adds r2, #Point.SIZE
    ldr at, [sp, #0]
    add at, r2
    cmp r2, gap
    bls butterfly
    lsls r3, r3, #2
    str r3, [sp, #8]
    lsrs r2, r2, #2
    subs r2, #Point.SIZE
    blo done
    b stage
done:
    add sp, #12
    pop {r4, r5, r6, r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4, r5, r6, r7, pc}
