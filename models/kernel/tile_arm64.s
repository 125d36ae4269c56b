//go:build !purego

#include "textflag.h"
#include "neon.h"

// V8 to V31 hold a tile's sums, four registers for each row. R10 to R15 point into the rows of the left operand.

#define CLEAR(a, b, c, d) \
	VMOVI $0, a.B16; \
	VMOVI $0, b.B16; \
	VMOVI $0, c.B16; \
	VMOVI $0, d.B16

#define CLEAR_SUMS \
	CLEAR(V8, V9, V10, V11);   \
	CLEAR(V12, V13, V14, V15); \
	CLEAR(V16, V17, V18, V19); \
	CLEAR(V20, V21, V22, V23); \
	CLEAR(V24, V25, V26, V27); \
	CLEAR(V28, V29, V30, V31)

// NEXT_ROW sets row, which is number n, to R3 floats past the one before. Beyond R7 rows it repeats the last.
#define NEXT_ROW(n, before, row) \
	ADD  R3<<2, before, row; \
	CMP  $n, R7;             \
	CSEL GT, row, before, row

#define MULTIPLY(row, x, a, b, c, d) \
	VLD1R.P (row)(R4), [x.S4]; \
	VFMLA   x.S4, V0.S4, a.S4; \
	VFMLA   x.S4, V1.S4, b.S4; \
	VFMLA   x.S4, V2.S4, c.S4; \
	VFMLA   x.S4, V3.S4, d.S4

// STORE_ROW writes V0 to V3, and ends the tile after R7 rows.
#define STORE_ROW \
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R0); \
	ADD  R1<<2, R0;                          \
	SUB  $1, R7;                             \
	CBZ  R7, done

#define ADD_ROW(first) \
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	ADD4(0, first, 0);                       \
	ADD4(1, first+1, 1);                     \
	ADD4(2, first+2, 2);                     \
	ADD4(3, first+3, 3);                     \
	STORE_ROW

// func mulTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth, rows int)
TEXT ·mulTile(SB), NOSPLIT, $0-64
	MOVD dst+0(FP), R0
	MOVD dstStep+8(FP), R1
	MOVD a+16(FP), R10
	MOVD rowStep+24(FP), R3
	MOVD colStep+32(FP), R4
	MOVD panel+40(FP), R5
	MOVD depth+48(FP), R6
	MOVD rows+56(FP), R7
	LSL  $2, R4
	NEXT_ROW(1, R10, R11)
	NEXT_ROW(2, R11, R12)
	NEXT_ROW(3, R12, R13)
	NEXT_ROW(4, R13, R14)
	NEXT_ROW(5, R14, R15)
	CLEAR_SUMS

loop:
	VLD1.P 64(R5), [V0.S4, V1.S4, V2.S4, V3.S4]
	MULTIPLY(R10, V4, V8, V9, V10, V11)
	MULTIPLY(R11, V5, V12, V13, V14, V15)
	MULTIPLY(R12, V6, V16, V17, V18, V19)
	MULTIPLY(R13, V7, V20, V21, V22, V23)
	MULTIPLY(R14, V4, V24, V25, V26, V27)
	MULTIPLY(R15, V5, V28, V29, V30, V31)
	SUB    $1, R6
	CBNZ   R6, loop
	ADD_ROW(8)
	ADD_ROW(12)
	ADD_ROW(16)
	ADD_ROW(20)
	ADD_ROW(24)
	ADD_ROW(28)

done:
	RET

// V0 and V2 hold the sixteen weights of a pair's first input, and V1 and V3 those of its second.
#define MULTIPLY_INPUT(lane, x, first) \
	MULADD_LOW(lane, x, lane, first);     \
	MULADD_HIGH(lane, x, lane, first+1);  \
	MULADD_LOW(lane+2, x, lane, first+2); \
	MULADD_HIGH(lane+2, x, lane, first+3)

#define MULTIPLY_PAIRS(lane, first) \
	MULTIPLY_INPUT(lane, 4, first);   \
	MULTIPLY_INPUT(lane, 5, first+4); \
	MULTIPLY_INPUT(lane, 6, first+8)

#define THREE_ROWS(a, b, c, first) \
	FMOVS.P 4(a), F4;         \
	FMOVS.P 4(b), F5;         \
	FMOVS.P 4(c), F6;         \
	MULTIPLY_PAIRS(0, first); \
	MULTIPLY_PAIRS(1, first)

// SCALE adds to V<to> a register of sums, times the row's scale in V4, times the next four scales at R12.
#define SCALE(sums, to) \
	TO_FLOAT(sums, 5);         \
	MUL4(5, 4, 5);             \
	VLD1.P 16(R12), [V6.S4];   \
	VFMLA  V6.S4, V5.S4, to.S4

#define SCALE_ROW(first) \
	VLD1R.P 4(R8), [V4.S4];                      \
	VLD1    (R11), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	MOVD    R10, R12;                            \
	SCALE(first, V0);                            \
	SCALE(first+1, V1);                          \
	SCALE(first+2, V2);                          \
	SCALE(first+3, V3);                          \
	STORE_ROW

// func linearTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int,
//	prefetch *int16)
TEXT ·linearTile(SB), NOSPLIT, $0-80
	MOVD dst+0(FP), R0
	MOVD dstStep+8(FP), R1
	MOVD x+16(FP), R10
	MOVD panel+24(FP), R5
	MOVD inputs+32(FP), R6
	MOVD xScales+40(FP), R8
	MOVD rows+64(FP), R7
	MOVD prefetch+72(FP), R9
	ADD  R6<<1, R10, R11
	ADD  R6<<1, R11, R12
	ADD  R6<<1, R12, R13
	ADD  R6<<1, R13, R14
	ADD  R6<<1, R14, R15
	CLEAR_SUMS

loop:
	PRFM   (R9), PLDL2KEEP
	ADD    $16, R9
	VLD2.P 32(R5), [V0.H8, V1.H8]
	VLD2.P 32(R5), [V2.H8, V3.H8]
	THREE_ROWS(R10, R11, R12, 8)
	THREE_ROWS(R13, R14, R15, 20)
	SUB    $2, R6
	CBNZ   R6, loop
	MOVD   scales+48(FP), R10
	MOVD   bias+56(FP), R11
	SCALE_ROW(8)
	SCALE_ROW(12)
	SCALE_ROW(16)
	SCALE_ROW(20)
	SCALE_ROW(24)
	SCALE_ROW(28)

done:
	RET
