#include "go_asm.h"
#include "textflag.h"

// V8 to V31 hold the sums, four registers for each pixel. V0 to V3 hold the weights.

// Go's assembler lacks these. Each takes the numbers of its registers, the result's last.
#define MUL4(a, b, to) WORD $(0x6E20DC00 | (a)<<5 | (b)<<16 | (to))
#define MAX4(a, b, to) WORD $(0x4E20F400 | (a)<<5 | (b)<<16 | (to))
#define MIN4(a, b, to) WORD $(0x4EA0F400 | (a)<<5 | (b)<<16 | (to))

#define EACH_PIXEL(STEP) \
	STEP(V8, V9, V10, V11);   \
	STEP(V12, V13, V14, V15); \
	STEP(V16, V17, V18, V19); \
	STEP(V20, V21, V22, V23); \
	STEP(V24, V25, V26, V27); \
	STEP(V28, V29, V30, V31)

#define BIAS(a, b, c, d) VLD1 (R3), [a.S4, b.S4, c.S4, d.S4]

// R10 steps from one pixel's input to the next, by R4.
#define DENSE(a, b, c, d) \
	VLD1R.P (R10)(R4), [V4.S4]; \
	VFMLA   V4.S4, V0.S4, a.S4; \
	VFMLA   V4.S4, V1.S4, b.S4; \
	VFMLA   V4.S4, V2.S4, c.S4; \
	VFMLA   V4.S4, V3.S4, d.S4

#define DEPTHWISE(a, b, c, d) \
	VLD1.P (R10)(R4), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	VFMLA  V4.S4, V0.S4, a.S4;                      \
	VFMLA  V5.S4, V1.S4, b.S4;                      \
	VFMLA  V6.S4, V2.S4, c.S4;                      \
	VFMLA  V7.S4, V3.S4, d.S4

// LOAD_ACTIVATION puts the slope, offset, scale and shift at R0 in V0 to V3, zeros in V4 and ones in V5.
#define LOAD_ACTIVATION \
	VLD4R (R0), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VMOVI $0, V4.B16;                         \
	FMOVS $1.0, F5;                           \
	VDUP  V5.S[0], V5.S4

#define ACTIVATE(sum) \
	VMOV  V1.B16, V6.B16;       \
	VFMLA V0.S4, sum.S4, V6.S4; \
	MAX4(6, 4, 6);              \
	MIN4(6, 5, 6);              \
	VMOV  sum.B16, V7.B16;      \
	MUL4(7, 2, 7);              \
	VMOV  V3.B16, sum.B16;      \
	VFMLA V6.S4, V7.S4, sum.S4

#define STORE(a, b, c, d) \
	ACTIVATE(a); \
	ACTIVATE(b); \
	ACTIVATE(c); \
	ACTIVATE(d); \
	VST1.P [a.S4, b.S4, c.S4, d.S4], (R1)(R2)

// func activateNEON(a *activation, x *float32, n int)
TEXT ·activateNEON(SB), NOSPLIT, $0-24
	MOVD a+0(FP), R0
	MOVD x+8(FP), R1
	MOVD n+16(FP), R3
	MOVD $64, R2
	LOAD_ACTIVATION

loop:
	VLD1 (R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	STORE(V8, V9, V10, V11)
	SUB  $16, R3
	CBNZ R3, loop
	RET

// func computeNEON(t *tile, out *float32, outStep int, in, panel *float32)
TEXT ·computeNEON(SB), NOSPLIT, $0-40
	MOVD t+0(FP), R0
	MOVD in+24(FP), R8
	MOVD panel+32(FP), R3
	MOVD tile_pixelStep(R0), R4
	LSL  $2, R4
	MOVD tile_rows(R0), R5
	MOVD tile_rowStep(R0), R6
	MOVD tile_tapStep(R0), R7
	EACH_PIXEL(BIAS)
	ADD  $64, R3

row:
	MOVD R8, R9
	MOVD tile_run(R0), R11
	CBNZ R7, depthwise

dense:
	VLD1.P 64(R3), [V0.S4, V1.S4, V2.S4, V3.S4]
	MOVD   R9, R10
	EACH_PIXEL(DENSE)
	ADD    $4, R9
	SUB    $1, R11
	CBNZ   R11, dense
	B      next

depthwise:
	VLD1.P 64(R3), [V0.S4, V1.S4, V2.S4, V3.S4]
	MOVD   R9, R10
	EACH_PIXEL(DEPTHWISE)
	ADD    R7<<2, R9
	SUB    $1, R11
	CBNZ   R11, depthwise

next:
	ADD  R6<<2, R8
	SUB  $1, R5
	CBNZ R5, row

	MOVD out+8(FP), R1
	MOVD outStep+16(FP), R2
	LSL  $2, R2
	ADD  $tile_activation, R0
	LOAD_ACTIVATION
	EACH_PIXEL(STORE)
	RET
